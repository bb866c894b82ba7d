package parquet

// A split is a range of the rows of one row group.
type split struct {
	group    *rowGroup
	from, to int64
}

const (
	// A split aims at this many decoded bytes, or this many rows if that is less.
	splitBytes, splitRows = 8 << 20, 1 << 17
	// manyGroups is enough row groups to keep any machine busy without cutting those of a usual size.
	manyGroups, usualGroupRows = 256, 1 << 21
)

// cut divides row groups at the page boundaries of their largest column. Writers mostly begin the pages of all
// columns at the same rows, so few pages are decoded for two splits.
func (s *source) cut() {
	for i := range s.groups {
		g := &s.groups[i]
		var largest chunk
		var bytes float64
		for _, c := range g.chunks {
			if bytes += float64(c.decodedSize); c.decodedSize > largest.decodedSize {
				largest = c
			}
		}
		target := int64(min(splitRows, float64(g.rows)*splitBytes/max(bytes, 1)))
		from := int64(0)
		if g.rows >= 2*target && (len(s.groups) < manyGroups || g.rows > usualGroupRows) {
			for _, to := range s.pageEnds(largest, g.rows) {
				if to-from >= target && g.rows-to > target/2 {
					s.splits, from = append(s.splits, split{g, from, to}), to
				}
			}
		}
		s.splits = append(s.splits, split{g, from, g.rows})
	}
}

// pageEnds returns the row after each page. It stops at damage, which matters only if the column is read.
func (s *source) pageEnds(c chunk, rows int64) (ends []int64) {
	walker := pageWalker{input: s.input, chunk: c, offset: c.start}
	for end := int64(0); end < rows; {
		h, err := walker.next()
		if err != nil {
			break
		}
		if h.rows > 0 {
			end += int64(h.rows)
			ends = append(ends, end)
		}
	}
	return ends
}
