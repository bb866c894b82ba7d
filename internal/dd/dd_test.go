package dd

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func exact(x Float) *big.Float {
	sum := new(big.Float).SetPrec(400).SetFloat64(x.High)
	return sum.Add(sum, big.NewFloat(x.Low))
}

func TestOperationsKeep100Bits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() Float { return Sum(random.NormFloat64(), random.NormFloat64()*1e-17) }
	for range 2000 {
		a, b := draw(), draw()
		square := a.Mul(a)
		for name, c := range map[string]struct {
			got  Float
			want *big.Float
		}{
			"add":  {a.Add(b), new(big.Float).Add(exact(a), exact(b))},
			"sub":  {a.Sub(b), new(big.Float).Sub(exact(a), exact(b))},
			"mul":  {a.Mul(b), new(big.Float).Mul(exact(a), exact(b))},
			"div":  {a.Div(b), new(big.Float).Quo(exact(a), exact(b))},
			"sqrt": {square.Sqrt(), new(big.Float).Sqrt(exact(square))},
		} {
			miss := new(big.Float).Sub(exact(c.got), c.want)
			if relative, _ := miss.Abs(miss.Quo(miss, c.want)).Float64(); relative > 0x1p-100 {
				t.Fatalf("%s of %v and %v is off by %g", name, a, b, relative)
			}
		}
	}
}
