package design

// A Binder turns a block's codes into slots. It is safe for concurrent use.
type Binder struct {
	terms [][]boundCategory
	first []int32
	width int
	// classes maps a label's provisional code to its class, or is nil.
	classes []int32
}

// A boundCategory is one category's share of a slot number.
type boundCategory struct {
	position int
	byCode   []int32
}

// NewBinder returns a binder for blocks whose codes come from the catalog, or are already in order if it is nil.
func NewBinder(l *Layout, catalog *Catalog) *Binder {
	b := &Binder{}
	positions := map[int]int{}
	for i := range l.Variables {
		if l.Variables[i].IsCategory() {
			positions[i] = b.width
			b.width++
		}
	}
	for _, span := range l.Spans {
		if len(span.Categories) == 0 {
			continue
		}
		var term []boundCategory
		stride := span.Count
		for _, variable := range span.Categories {
			levels := l.Variables[variable].Levels
			stride /= len(levels)
			term = append(term, boundCategory{positions[variable], catalog.ranks(variable, levels, stride)})
		}
		b.terms, b.first = append(b.terms, term), append(b.first, int32(span.First-l.Dense))
	}
	if label := l.Find(Label); label >= 0 && catalog != nil {
		b.classes = catalog.ranks(label, l.Labels(), 1)
	}
	return b
}

// ranks maps a variable's codes to their levels' positions, times stride.
func (c *Catalog) ranks(variable int, levels []string, stride int) []int32 {
	if c == nil {
		ranks := make([]int32, len(levels))
		for rank := range ranks {
			ranks[rank] = int32(rank * stride)
		}
		return ranks
	}
	ranks := make([]int32, len(c.codes[variable]))
	for rank, level := range levels {
		if code, known := c.codes[variable][level]; known {
			ranks[code] = int32(rank * stride)
		}
	}
	return ranks
}

// index is a row's entry in Block.Index, for the t-th of the terms that hold categories.
func (b *Binder) index(t int, codes []int32) int32 {
	index := b.first[t]
	for _, category := range b.terms[t] {
		index += category.byCode[codes[category.position]]
	}
	return index
}

// Bind fills in the block's Index and classes. It must see a block only once.
func (b *Binder) Bind(block *Block) {
	for t := range b.terms {
		for row := range block.Rows {
			block.Index[row*len(b.terms)+t] = b.index(t, block.Codes[row*b.width:])
		}
	}
	if b.classes != nil {
		for row, code := range block.Y {
			block.Y[row] = float64(b.classes[int(code)])
		}
	}
}
