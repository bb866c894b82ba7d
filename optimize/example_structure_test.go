package optimize_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/descent/descent/optimize"
)

var curvatures = []float64{1, 30, 1000}

// bowl is least where every variable is 1, and curves by a different amount along each.
func bowl(x, grad []float64) (value float64, _ error) {
	for i, c := range curvatures {
		value, grad[i] = value+c*(x[i]-1)*(x[i]-1)/2, c*(x[i]-1)
	}
	return value, nil
}

// With exact line searches, conjugate gradients take one step for each variable.
func ExampleProblem_quadratic() {
	p := optimize.Problem{Func: bowl, Quadratic: true}
	r, err := optimize.Minimize(context.Background(), p, []float64{0, 0, 0}, optimize.Options{Method: optimize.CG{}, Tol: 1e-6})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f in %d steps\n", r.X, r.Iterations)
	// Output: [1.000000 1.000000 1.000000] in 3 steps
}

// A variable that ends on a bound is exactly on it, and one that the L1 term holds is exactly zero.
func ExampleProblem_bounds() {
	p := optimize.Problem{Func: bowl, Upper: []float64{9, 0.5, 9}, L1: []float64{2, 0, 0}}
	r, err := optimize.Minimize(context.Background(), p, []float64{3, 0, 0}, optimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %v %.6f\n", r.X[0], r.X[1], r.X[2])
	// Output: 0 0.5 1.000000
}

// The exact inverse Hessian makes the first step Newton's.
func ExampleLBFGS() {
	method := optimize.LBFGS{Precondition: func(v []float64) {
		for i, c := range curvatures {
			v[i] /= c
		}
	}}
	r, err := optimize.Minimize(context.Background(), optimize.Problem{Func: bowl}, []float64{0, 0, 0}, optimize.Options{Method: method})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f in %d step\n", r.X, r.Iterations)
	// Output: [1.000000 1.000000 1.000000] in 1 step
}

// The caller shuffles its own terms, and takes each epoch in one call. A rate of 1/2 halves the distance to each term.
func ExampleTerms_epoch() {
	numbers := []float64{8, 8, 8}
	gradient := func(x, grad []float64, terms []int32) error {
		grad[0] = 0
		for _, i := range terms {
			grad[0] += (x[0] - numbers[i]) / float64(len(terms))
		}
		return nil
	}
	p := optimize.Problem{
		Func: func(x, grad []float64) (value float64, _ error) {
			for _, v := range numbers {
				value += (x[0] - v) * (x[0] - v) / 2 / 3
			}
			return value, gradient(x, grad, []int32{0, 1, 2})
		},
		Terms: &optimize.Terms{
			Count: len(numbers), Gradient: gradient,
			Shuffle: func(seed uint64) {
				fmt.Println("shuffle")
				rand.New(rand.NewPCG(seed, 0)).Shuffle(len(numbers), func(i, j int) { numbers[i], numbers[j] = numbers[j], numbers[i] })
			},
			Epoch: func(x, _ []float64, rate float64) error { // there is no mean to write, since the rate is given
				for _, v := range numbers {
					x[0] -= rate * (x[0] - v)
				}
				fmt.Println("epoch to", x[0])
				return nil
			},
		},
	}
	o := optimize.Options{Method: optimize.GradientDescent{Rate: 0.5, BatchSize: 1}, MaxIter: 2}
	if _, err := optimize.Minimize(context.Background(), p, []float64{0}, o); err != nil {
		log.Fatal(err)
	}
	// Output:
	// shuffle
	// epoch to 7
	// shuffle
	// epoch to 7.875
}
