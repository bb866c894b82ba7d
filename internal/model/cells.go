package model

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/descent/descent/internal/number"
)

// AppendFloat appends the shortest text that reads back as x. Only the very large and small get an exponent.
func AppendFloat(text []byte, x float64) []byte {
	if size := math.Abs(x); size >= 1e-5 && size < 1e16 || size == 0 {
		return strconv.AppendFloat(text, x, 'f', -1, 64)
	}
	if math.IsInf(x, 1) {
		return append(text, "inf"...) // +Inf would be a formula
	}
	return strconv.AppendFloat(text, x, 'e', -1, 64)
}

// needsQuotes includes the separators that a spreadsheet may assume in place of the comma.
var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}

// AppendCell appends a CSV field. Unless raw, an apostrophe goes before text that a spreadsheet would run.
func AppendCell(text, cell []byte, raw bool) []byte {
	quoted := false
	for _, c := range cell {
		if quoted = needsQuotes[c]; quoted {
			text = append(text, '"')
			break
		}
	}
	if !raw && isFormula(cell) {
		text = append(text, '\'')
	}
	if !quoted {
		return append(text, cell...)
	}
	for _, c := range cell {
		if text = append(text, c); c == '"' {
			text = append(text, c)
		}
	}
	return append(text, '"')
}

func isFormula(cell []byte) bool {
	if len(cell) == 0 || cell[0] >= '0' && cell[0] < utf8.RuneSelf && cell[0] != '=' && cell[0] != '@' {
		return false
	}
	cell = bytes.TrimSpace(cell)
	first, size := utf8.DecodeRune(cell)
	if first != '+' && first != '-' {
		return strings.ContainsRune("=@＝＠＋－", first)
	}
	if _, plain := number.Parse(cell); plain {
		return false
	}
	return len(bytes.TrimLeft(cell[size:], "0123456789., %$€£")) > 0 // "-1.234,5 €" is a number too
}
