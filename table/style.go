package table

// A Style is a way of spelling numbers. The zero value is the plain one, as in -1234.5.
type Style uint32
