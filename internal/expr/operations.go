package expr

import "math"

// A jet is the value of an operation, with its first and second derivatives by its operands a and b.
type jet struct{ value, a, aa, b, ab, bb float64 }

// An operation of one operand ignores the second.
type operation func(a, b float64) jet

// times is a product in which zero beats infinity and NaN: what has no effect passes on no derivative. So the
// log(x) in the derivative of x^2 by its constant exponent does no harm at x ≤ 0.
func times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

var operators = map[string]operation{
	"+": func(a, b float64) jet { return jet{value: a + b, a: 1, b: 1} },
	"-": func(a, b float64) jet { return jet{value: a - b, a: 1, b: -1} },
	"*": func(a, b float64) jet { return jet{value: a * b, a: b, b: a, ab: 1} },
	"/": func(a, b float64) jet {
		q := a / b
		return jet{value: q, a: 1 / b, b: -q / b, ab: -1 / b / b, bb: 2 * q / b / b}
	},
	"^":  power,
	"**": power,
}

func power(a, b float64) jet {
	value, lower, log := math.Pow(a, b), math.Pow(a, b-1), math.Log(a)
	return jet{
		value: value,
		a:     times(b, lower),
		aa:    times(b*(b-1), math.Pow(a, b-2)),
		b:     times(value, log),
		ab:    times(lower, 1+b*log),
		bb:    times(value, log*log),
	}
}

func curve(value, first, second float64) jet { return jet{value: value, a: first, aa: second} }

func negate(x, _ float64) jet { return curve(-x, -1, 0) }

func log(x, _ float64) jet { return curve(math.Log(x), 1/x, -1/x/x) }

var functions = map[string]operation{
	"exp": func(x, _ float64) jet {
		v := math.Exp(x)
		return curve(v, v, v)
	},
	"log": log,
	"ln":  log,
	"sqrt": func(x, _ float64) jet {
		v := math.Sqrt(x)
		return curve(v, 0.5/v, -0.25/v/x)
	},
	"abs": func(x, _ float64) jet {
		if x == 0 {
			return jet{}
		}
		return curve(math.Abs(x), math.Copysign(1, x), 0)
	},
	"sin": func(x, _ float64) jet {
		sin, cos := math.Sincos(x)
		return curve(sin, cos, -sin)
	},
	"cos": func(x, _ float64) jet {
		sin, cos := math.Sincos(x)
		return curve(cos, -sin, -cos)
	},
	"tan": func(x, _ float64) jet {
		v := math.Tan(x)
		return curve(v, 1+v*v, 2*v*(1+v*v))
	},
	"asin": func(x, _ float64) jet {
		d := 1 / math.Sqrt((1-x)*(1+x))
		return curve(math.Asin(x), d, x*d*d*d)
	},
	"acos": func(x, _ float64) jet {
		d := -1 / math.Sqrt((1-x)*(1+x))
		return curve(math.Acos(x), d, x*d*d*d)
	},
	"atan": func(x, _ float64) jet {
		d := 1 / (1 + x*x)
		return curve(math.Atan(x), d, -2*x*d*d)
	},
	"sinh": func(x, _ float64) jet { return curve(math.Sinh(x), math.Cosh(x), math.Sinh(x)) },
	"cosh": func(x, _ float64) jet { return curve(math.Cosh(x), math.Sinh(x), math.Cosh(x)) },
	"tanh": func(x, _ float64) jet {
		v, sech := math.Tanh(x), 1/math.Cosh(x)
		return curve(v, sech*sech, -2*v*sech*sech)
	},
	"asinh": func(x, _ float64) jet {
		d := 1 / math.Hypot(x, 1)
		return curve(math.Asinh(x), d, -x*d*d*d)
	},
	"acosh": func(x, _ float64) jet {
		d := 1 / math.Sqrt((x-1)*(x+1))
		return curve(math.Acosh(x), d, -x*d*d*d)
	},
	"atanh": func(x, _ float64) jet {
		d := 1 / ((1 - x) * (1 + x))
		return curve(math.Atanh(x), d, 2*x*d*d)
	},
}
