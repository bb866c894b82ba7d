package table

import "github.com/descent/descent/internal/cell"

// A Style is a way of spelling numbers, dates and missing cells. The zero value is the plain one, as in -1234.5.
// Styles come from a [Column] or a [Census]. They can be compared, and sent with encoding/gob.
type Style = cell.Style
