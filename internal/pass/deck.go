package pass

import (
	"context"
	"errors"
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/internal/shuffle"
)

// A Deck deals the rows of local data in a seeded random order, for the stochastic solvers.
//
// Data in memory is one pile, shuffled as a whole. Data on disk is cut into piles that fit a buffer. Each takes
// its blocks from all along the file, so it is a fair sample even if the file is sorted, and is shuffled in turn.
type Deck struct {
	// Rows counts them.
	Rows int

	local  *Local
	subset Subset
	cards  []card
	piles  int
	// starts has the position of each pile's first row, and then Rows. members has each pile's cards.
	starts   []int
	members  [][]int
	seed     uint64
	shuffled bool

	// The pile in hand. Its rows are numbered block after block, and order has the chosen ones.
	inHand int
	blocks []design.Block
	firsts []int32
	guide  []int32
	order  []int32
	buffer []byte
}

// A card is one stored block.
type card struct {
	*record
	first, chosen int
}

const (
	// pileBytes holds about a hundred blocks.
	pileBytes = 16 << 20
	// guideShift gives the guide an entry for every 64 rows: the block that the first of them is in.
	guideShift = 6
)

// A Row is a place among the blocks in hand.
type Row struct{ Block, Row int32 }

// Deck returns the data's rows, in order until they are shuffled.
func (d Data) Deck(ctx context.Context) (*Deck, error) {
	local, ok := d.Runner.(*Local)
	if !ok {
		return nil, errors.New("the rows are not on this machine")
	}
	if d.Keep = KeepAll; local.binder == nil || slices.ContainsFunc(local.store.splits, func(records []record) bool { return records == nil }) {
		if _, err := d.Sum(ctx, nil); err != nil {
			return nil, err
		}
	}
	local.store.dealt = true
	deck := &Deck{local: local, subset: d.Subset, piles: int(local.store.spilled()/pileBytes) + 1}
	for split, records := range local.store.splits {
		first := d.firsts[split]
		for i := range records {
			c := card{&records[i], first, records[i].rows}
			if !deck.subset.all() {
				deck.order = deck.subset.pick(deck.order[:0], first, c.rows)
				c.chosen = len(deck.order)
			}
			deck.cards, deck.Rows, first = append(deck.cards, c), deck.Rows+c.chosen, first+c.rows
		}
	}
	deck.cut(func(card int) int { return card * deck.piles / len(deck.cards) })
	return deck, deck.pickUp(0)
}

// Threads is the number of goroutines that may deal at once.
func (d *Deck) Threads() int {
	if d.piles > 1 {
		return 1
	}
	return len(d.local.workers)
}

// Shuffle puts the rows in the order that the seed gives.
func (d *Deck) Shuffle(seed uint64) {
	d.seed, d.shuffled = seed, true
	if d.piles == 1 {
		d.shuffleOrder()
		return
	}
	dealer := Subset{Seed: seed, Folds: d.piles}
	d.cut(dealer.fold)
}

func (d *Deck) cut(pileOf func(card int) int) {
	d.inHand, d.members, d.starts = -1, make([][]int, d.piles), make([]int, d.piles+1)
	for i, c := range d.cards {
		pile := pileOf(i)
		d.members[pile] = append(d.members[pile], i)
		d.starts[pile+1] += c.chosen
	}
	for pile := range d.piles {
		d.starts[pile+1] += d.starts[pile]
	}
}

func (d *Deck) shuffleOrder() { shuffle.Indexes(d.order, d.seed+uint64(d.inHand)) }

// pickUp loads a pile.
func (d *Deck) pickUp(pile int) error {
	spilled := 0
	for _, i := range d.members[pile] {
		if d.cards[i].memory == nil {
			spilled += d.cards[i].size
		}
	}
	free, rows := reuse.Slice(&d.buffer, spilled), int32(0)
	d.blocks, d.firsts, d.guide = make([]design.Block, len(d.members[pile])), append(d.firsts[:0], 0), d.guide[:0]
	d.order = slices.Grow(d.order[:0], d.starts[pile+1]-d.starts[pile])
	for b, i := range d.members[pile] {
		c := d.cards[i]
		if err := d.local.store.load(&d.blocks[b], c.record, d.local.binder, &free); err != nil {
			return err
		}
		if c.memory == nil {
			free = free[c.size:]
		}
		d.order = d.subset.pick(d.order, c.first, c.rows)
		for k := len(d.order) - c.chosen; k < len(d.order); k++ {
			d.order[k] += rows
		}
		rows += int32(c.rows)
		for d.firsts = append(d.firsts, rows); int32(len(d.guide))<<guideShift < rows; {
			d.guide = append(d.guide, int32(b))
		}
	}
	if d.inHand = pile; d.shuffled {
		d.shuffleOrder()
	}
	return nil
}

// Deal returns as many rows from a position on as it can put in room, at least one, and the blocks that they are in.
func (d *Deck) Deal(room []Row, position int) ([]Row, []design.Block, error) {
	if d.inHand < 0 || position < d.starts[d.inHand] || position >= d.starts[d.inHand+1] {
		pile, _ := slices.BinarySearch(d.starts, position+1)
		if err := d.pickUp(pile - 1); err != nil {
			return nil, nil, err
		}
	}
	order := d.order[position-d.starts[d.inHand]:]
	order = order[:min(len(order), len(room))]
	for i, row := range order {
		b := d.guide[row>>guideShift]
		for row >= d.firsts[b+1] {
			b++
		}
		room[i] = Row{b, row - d.firsts[b]}
	}
	return room[:len(order)], d.blocks, nil
}
