// Package dd is double-double arithmetic: a pair of float64 that carries about 104 bits.
package dd

import "math"

// A Float is the unevaluated sum High + Low, where High is the nearest float64.
type Float struct{ High, Low float64 }

// Of widens x.
func Of(x float64) Float { return Float{High: x} }

// Sum is a + b, exactly.
func Sum(a, b float64) Float {
	sum := a + b
	part := sum - a
	return Float{sum, (a - (sum - part)) + (b - part)}
}

// normal restores the invariant, given that high is the larger.
func normal(high, low float64) Float {
	sum := high + low
	return Float{sum, low - (sum - high)}
}

// Add is a + b.
func (a Float) Add(b Float) Float {
	high, low := Sum(a.High, b.High), Sum(a.Low, b.Low)
	sum := normal(high.High, high.Low+low.High)
	return normal(sum.High, sum.Low+low.Low)
}

// Sub is a − b.
func (a Float) Sub(b Float) Float { return a.Add(Float{-b.High, -b.Low}) }

// Mul is a · b.
func (a Float) Mul(b Float) Float {
	// The conversion stops the compiler from fusing the product into a later sum.
	product := float64(a.High * b.High)
	return normal(product, math.FMA(a.High, b.High, -product)+(a.High*b.Low+a.Low*b.High))
}

// Div is a / b.
func (a Float) Div(b Float) Float {
	first := a.High / b.High
	rest := a.Sub(b.Mul(Of(first)))
	return normal(first, rest.High/b.High)
}

// Sqrt is the square root of a positive a.
func (a Float) Sqrt() Float {
	root := math.Sqrt(a.High)
	rest := a.Sub(Of(root).Mul(Of(root)))
	return normal(root, rest.High/(2*root))
}
