package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// An Error is a mistake at a place in the text.
type Error struct {
	Position int // in characters, from 1
	Reason   string
	excerpt  string // the text around the place, and a line that points at it
}

func (e *Error) Error() string {
	return fmt.Sprintf("character %d of the expression: %s\n%s", e.Position, e.Reason, e.excerpt)
}

// A source is the text, and its skeleton: the same characters, with each name or number reduced to a letter and
// spaces. The parser is made for a larger language. Seeing only the skeleton, it cannot take a name such as "in" for
// a keyword, "//" for a comment, or a long number for an integer that overflows.
type source struct {
	text     []rune
	skeleton []byte
	words    map[int]string // the tokens, by position
}

// token is compiled on first use, to keep it out of the start-up of other commands.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[\pL_][\pL\d_]*|\*\*|\S`)
})

func isNumber(word string) bool {
	return word != "." && strings.ContainsRune(".0123456789", rune(word[0]))
}

func isOperand(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return word != "" && (isNumber(word) || first == '_' || unicode.IsLetter(first))
}

func scan(text string) (*source, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the expression is %d bytes long: the limit is %d", len(text), MaxLength)
	}
	text = strings.ReplaceAll(text, "−", "-")
	s := &source{text: []rune(text), words: map[int]string{}}
	s.skeleton = []byte(strings.Repeat(" ", len(s.text)))
	var open []int
	previous, at, offset := "", 0, 0
	for _, span := range token().FindAllStringIndex(text, -1) {
		word := text[span[0]:span[1]]
		at, offset = at+utf8.RuneCountInString(text[offset:span[0]]), span[0]
		if err := s.add(at, word, previous); err != nil {
			return nil, err
		}
		switch previous = word; {
		case word == "(" && len(open) == MaxDepth:
			return nil, s.errorAt(at, "parentheses are nested more than %d deep", MaxDepth)
		case word == "(":
			open = append(open, at)
		case word == ")" && len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	switch {
	case previous == "":
		return nil, errors.New("the expression is empty: write one such as (x-1)^2")
	case !isOperand(previous) && previous != ")":
		return nil, s.errorAt(len(s.text), "the expression ends too soon")
	case len(open) > 0:
		return nil, s.errorAt(open[len(open)-1], "this parenthesis is never closed")
	}
	return s, nil
}

// add puts a token in the skeleton.
func (s *source) add(at int, word, previous string) error {
	s.words[at] = word
	afterValue := isOperand(previous) || previous == ")"
	switch {
	case afterValue && isOperand(word), word == "(" && afterValue && (previous == ")" || isNumber(previous)):
		return s.errorAt(at, "an operator is missing before %q: write * to multiply", word)
	case isOperand(word):
		s.skeleton[at] = 'v'
	case word == "(" || word == ")" || word == "+" || word == "-", afterValue && (operators[word] != nil || word == ","):
		copy(s.skeleton[at:], word)
	default:
		return s.unexpected(at)
	}
	return nil
}

func (s *source) unexpected(at int) error {
	return s.errorAt(at, "unexpected %q", s.words[at])
}

func (s *source) errorAt(at int, format string, args ...any) error {
	const reach = 35
	from := max(0, at-reach)
	shown := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, string(s.text[from:min(len(s.text), at+reach)]))
	return &Error{at + 1, fmt.Sprintf(format, args...), fmt.Sprintf("  %s\n  %*s^", shown, at-from, "")}
}
