package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/internal/record"
)

type scale int

const (
	linear scale = iota
	logarithmic
	// counting is linear, with whole ticks. longCounting is logarithmic in one more than the count, so that it has 0.
	counting
	longCounting
)

// An axis shows the values from low to high.
type axis struct {
	name      string
	scale     scale
	low, high float64
}

func (s scale) forward(x float64) float64 {
	switch s {
	case logarithmic:
		return math.Log10(x)
	case longCounting:
		return math.Log10(1 + x)
	}
	return x
}

// covering returns the axis that shows the finite values with a little to spare, however few or alike they are.
func covering(name string, s scale, values ...float64) axis {
	low, high := math.Inf(1), math.Inf(-1)
	for _, x := range values {
		if record.Finite(x) && record.Finite(s.forward(x)) {
			low, high = min(low, s.forward(x)), max(high, s.forward(x))
		}
	}
	if low > high {
		low, high = 0, 0
	}
	spare := (high - low) / 20
	if size := max(-low, high); spare <= 1e-11*size || spare < 1e-290 {
		spare = max(size/10, 1)
	}
	if s == logarithmic {
		return axis{name, s, math.Pow(10, max(low-spare, -307)), math.Pow(10, min(high+spare, 307))}
	}
	return axis{name, s, low - spare, high + spare}
}

// iterations is the axis for runs of which the longest has so many.
func iterations(most int, long bool) axis {
	if long {
		return axis{"iteration (log scale)", longCounting, 0, float64(most)}
	}
	return axis{"iteration", counting, 0, float64(max(most, 1))}
}

// share is how far along the axis x lies.
func (a axis) share(x float64) float64 {
	low := a.scale.forward(a.low)
	return (a.scale.forward(x) - low) / (a.scale.forward(a.high) - low)
}

type tick struct {
	value float64
	label string
}

// ticks returns round values, at most one more than asked for.
func (a axis) ticks(most int) (ticks []tick) {
	low, high := a.scale.forward(a.low), a.scale.forward(a.high)
	var values []float64
	switch {
	case a.scale == longCounting:
		values = []float64{0}
		for _, power := range multiples(0, math.Log10(a.high), most, 1) {
			values = append(values, math.Pow10(int(power)))
		}
	case a.scale == logarithmic && high-low >= 2:
		for _, power := range multiples(low, high, most, 1) {
			values = append(values, math.Pow10(int(power)))
		}
	case a.scale == logarithmic && high-low >= 1:
		for power := int(math.Floor(low)); power <= int(math.Ceil(high)); power++ {
			values = append(values, math.Pow10(power), 2*math.Pow10(power), 5*math.Pow10(power))
		}
		values = slices.DeleteFunc(values, func(x float64) bool { return x < a.low || x > a.high })
	case a.scale == counting:
		values = multiples(low, high, most, 1)
	default:
		values = multiples(a.low, a.high, most, 0)
	}
	for _, x := range values {
		ticks = append(ticks, tick{x, tickLabel(x)})
	}
	return ticks
}

// multiples lists those of a step of 1, 2 or 5 times a power of ten.
func multiples(low, high float64, most int, leastStep float64) (values []float64) {
	least := max((high-low)/float64(most), leastStep)
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= least {
			step *= factor
			break
		}
	}
	for i := range most + 1 {
		if x := (math.Ceil(low/step) + float64(i)) * step; x <= high {
			values = append(values, x)
		}
	}
	return values
}

var tidyExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

func tickLabel(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64) // drops the rounding of a product
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size >= 1e-3 && size < 1e5:
		return tidyExponent.Replace(strconv.FormatFloat(x, 'f', -1, 64))
	}
	return tidyExponent.Replace(strconv.FormatFloat(x, 'e', -1, 64))
}
