package optimize_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/descent/descent/optimize"
)

func rosenbrock(x, grad []float64) (float64, error) {
	a, b := 1-x[0], x[1]-x[0]*x[0]
	grad[0], grad[1] = -2*a-400*b*x[0], 200*b
	return a*a + 100*b*b, nil
}

func ExampleMinimize() {
	r, err := optimize.Minimize(context.Background(), optimize.Problem{Func: rosenbrock}, []float64{-1.2, 1}, optimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f, converged: %v\n", r.X, r.Stop.Converged())
	// Output: [1.0000 1.0000], converged: true
}

// With no gradient, and a bound that cuts off the peak at 1.
func ExampleMaximize() {
	p := optimize.Problem{
		Value: func(x []float64) (float64, error) { return x[0] * math.Exp(-x[0]), nil },
		Upper: []float64{0.5},
	}
	r, err := optimize.Maximize(context.Background(), p, []float64{0}, optimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f at %v\n", r.Value, r.X)
	// Output: 0.3033 at [0.5]
}

// Textbook gradient descent on x², watched by an observer.
func ExampleGradientDescent() {
	p := optimize.Problem{Func: func(x, grad []float64) (float64, error) {
		grad[0] = 2 * x[0]
		return x[0] * x[0], nil
	}}
	r, err := optimize.Minimize(context.Background(), p, []float64{8}, optimize.Options{
		Method:  optimize.GradientDescent{Rate: 0.25},
		MaxIter: 2,
		Observer: func(it optimize.Iteration) error {
			fmt.Println(it.Index, it.X, it.Value)
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Stop)
	// Output:
	// 0 [8] 64
	// 1 [4] 16
	// 2 [2] 4
	// max-iter
}

// The mean of half squared distances to some numbers is least at their mean.
func ExampleTerms() {
	numbers := []float64{2, 3, 5, 7, 13}
	p := optimize.Problem{
		Func: func(x, grad []float64) (value float64, _ error) {
			grad[0] = 0
			for _, v := range numbers {
				value += (x[0] - v) * (x[0] - v) / 2 / 5
				grad[0] += (x[0] - v) / 5
			}
			return value, nil
		},
		Terms: &optimize.Terms{Count: 5, Gradient: func(x, grad []float64, terms []int32) error {
			grad[0] = 0
			for _, i := range terms {
				grad[0] += (x[0] - numbers[i]) / float64(len(terms))
			}
			return nil
		}},
	}
	r, err := optimize.Minimize(context.Background(), p, []float64{0}, optimize.Options{Method: optimize.SVRG{}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", r.X)
	// Output: [6.000000]
}

func ExampleMultiStart() {
	p := optimize.Problem{
		Value: func(x []float64) (float64, error) {
			return x[0] * x[0] * (3*x[0]*x[0] - 4*x[0] - 12), nil
		},
	}
	box := optimize.Starts{Count: 10, Lower: []float64{-3}, Upper: []float64{3}}
	s, err := optimize.MultiStart(context.Background(), p, []float64{1}, box, optimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, o := range s.Optima {
		fmt.Printf("%.1f at %.3f\n", o.Value, o.X)
	}
	// Output:
	// -32.0 at [2.000]
	// -5.0 at [-1.000]
}

func ExampleCheckGradient() {
	c, err := optimize.CheckGradient(optimize.Problem{Func: rosenbrock}, []float64{-1.2, 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Error < 1e-6)
	// Output: true
}
