package model

import (
	"math"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
)

// An Interval says how far from a score its bounds lie.
type Interval struct {
	// Critical is the number of standard errors.
	Critical float64
	// Noise is the standard deviation that a new observation adds, or 0 to bound the mean.
	Noise float64
}

// A gauge measures intervals. A row costs it only the slots that the row has, however many levels there are.
type gauge struct {
	*Spread
	Interval
	// base is zᵀ·Root for a row that is at the centre of each dense slot, and has no other.
	base []float64
	// dense lists the positions in Slots of the dense ones, and sparse maps a block's Index to the others.
	dense  []int
	sparse map[int32]int
}

func newGauge(s *Spread, interval Interval, denseSlots int) *gauge {
	g := &gauge{Spread: s, Interval: interval, base: make([]float64, len(s.Root)), sparse: map[int32]int{}}
	addToEnd(g.base, 1, s.Root[0])
	for j, slot := range s.Slots {
		if slot < denseSlots {
			g.dense = append(g.dense, j)
		} else {
			g.sparse[int32(slot-denseSlots)] = j
			addToEnd(g.base, -s.Centers[j], s.Root[j+1])
		}
	}
	return g
}

// addToEnd adds a multiple of a row that leaves out its leading zeros.
func addToEnd(sum []float64, factor float64, row []float64) {
	kernel.Axpy(sum[len(sum)-len(row):], factor, row)
}

// reach is half the width of a row's interval, on the scale of its score. The scratch is as long as base.
func (g *gauge) reach(b *design.Block, row int, scratch []float64) float64 {
	copy(scratch, g.base)
	x := b.X.Row(row)
	for _, j := range g.dense {
		addToEnd(scratch, x[g.Slots[j]]-g.Centers[j], g.Root[j+1])
	}
	if b.Start != nil {
		for e := b.Start[row]; e < b.Start[row+1]; e++ {
			if j, fitted := g.sparse[b.Index[e]]; fitted && b.Value == nil {
				addToEnd(scratch, 1, g.Root[j+1])
			} else if fitted {
				addToEnd(scratch, b.Value[e], g.Root[j+1])
			}
		}
	}
	return g.Critical * math.Hypot(math.Sqrt(kernel.Dot(scratch, scratch)), g.Noise)
}
