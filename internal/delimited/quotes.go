package delimited

import (
	"bytes"
	"fmt"
)

// The quoting rule is local: a quote opens a cell only if a separator, and perhaps spaces, come before it.
// Any other quote outside a quoted cell is text, as in 5" pipe. So a run of quotes acts in one of three ways:
// an even run changes nothing, an odd run after a separator toggles, and any other odd run ends outside quotes.

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// lastLineEnd returns the position of the last CR or LF, or -1.
func lastLineEnd(text []byte) int {
	at := bytes.LastIndexByte(text, '\n')
	return at + 1 + bytes.LastIndexByte(text[at+1:], '\r')
}

// firstLineEnd returns the position of the first CR or LF, or -1.
func firstLineEnd(text []byte) int { return bytes.IndexAny(text, "\r\n") }

// opensCell reports whether a quote that follows text would open a cell.
func opensCell(text []byte, delimiter byte) bool {
	for i := len(text) - 1; i >= 0; i-- {
		if c := text[i]; c == delimiter || c != ' ' {
			return c == delimiter || isLineEnd(c)
		}
	}
	return true
}

// nextOddRun finds the next run of an odd number of quotes from text[from] on. Without one, both results are len(text).
func nextOddRun(text []byte, from int) (start, end int) {
	for {
		n := bytes.IndexByte(text[from:], '"')
		if n < 0 {
			return len(text), len(text)
		}
		start = from + n
		for from = start; from < len(text) && text[from] == '"'; {
			from++
		}
		if (from-start)%2 == 1 {
			return start, from
		}
	}
}

// A fault is a flaw at a position in some text.
type fault struct {
	at  int
	why string
}

const unclosed = "a quote opens a cell and never closes: the file is cut off, or the quote is a stray one and must go"

var overlong = fmt.Sprintf("a quoted cell runs over several lines and more than %d KiB, the limit: look for a stray quote", MaxQuoted>>10)

// findSeparators appends the position of each separator outside quotes, from text[from] on, whatever the quoting.
// The text ends with a line end. Unless it is final, it may stop within a quoted cell.
func findSeparators(to []int32, text []byte, from int, delimiter byte, final bool) ([]int32, *fault) {
	for i := from; i < len(text); i++ {
		c := text[i]
		if c == delimiter || isLineEnd(c) {
			to = append(to, int32(i))
		}
		if c != '"' || !opensCell(text[from:i], delimiter) {
			continue
		}
		_, end := nextOddRun(text, i+1)
		if firstLineEnd(text[i:end]) >= 0 {
			rest := bytes.TrimLeft(text[end:], " ")
			switch {
			case end-i > MaxQuoted:
				return to, &fault{i, overlong}
			case end == len(text) && final:
				return to, &fault{i, unclosed}
			case end < len(text) && text[end] != delimiter && rest[0] != delimiter && !isLineEnd(rest[0]):
				return to, &fault{i, "a quote opens a cell that ends amid the text of a later line: remove the stray quote"}
			}
		}
		i = end - 1
	}
	return to, nil
}

// unquote returns the text of a cell. If that has doubled quotes, the result is appended to scratch.
func unquote(cell []byte, scratch *[]byte) []byte {
	if len(cell) < 2 || cell[0] != '"' && cell[0] != ' ' {
		return cell
	}
	inner := bytes.Trim(cell, " ")
	if len(inner) < 2 || inner[0] != '"' || inner[len(inner)-1] != '"' {
		return cell
	}
	if inner = inner[1 : len(inner)-1]; bytes.IndexByte(inner, '"') < 0 {
		return inner
	}
	start := len(*scratch)
	for i := 0; i < len(inner); i++ {
		*scratch = append(*scratch, inner[i])
		if inner[i] == '"' && i+1 < len(inner) && inner[i+1] == '"' {
			i++
		}
	}
	return (*scratch)[start:]
}

// quotedAtEnd reports whether the line end that finishes text is within quotes, if text is enough to tell.
// With atStart, text begins outside quotes.
func quotedAtEnd(text []byte, delimiter byte, atStart bool, maxQuoted int) (quoted, known bool) {
	from := 0
	if known = atStart; !known {
		from = len(text) - len(bytes.TrimLeft(text, `" `)) // what comes before these is out of sight
	}
	for from < len(text) {
		start, end := nextOddRun(text, from)
		// A line end this far from any odd run is outside quotes, or else an earlier split fails on the limit.
		if !known && start-from > maxQuoted && lastLineEnd(text[from+maxQuoted:start]) >= 0 {
			quoted, known = false, true
		}
		if from = end; start == len(text) {
			break
		}
		if opensCell(text[:start], delimiter) {
			quoted = !quoted
		} else {
			quoted, known = false, true
		}
	}
	return quoted, known
}
