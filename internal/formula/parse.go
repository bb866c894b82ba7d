package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits that keep a mistaken formula from taking all the memory or stack.
const (
	maxTerms   = 100_000
	maxFactors = 16
	maxDepth   = 32
)

const operators = "~+-*:^(),`"

// A Formula says what to predict, and from what.
type Formula struct {
	// Target is the column left of the tilde, or -1.
	Target    int
	Terms     []Term
	Intercept bool
	// Named holds the columns that the formula spells out, and does not just reach by a dot.
	Named map[int]bool
}

// Columns is what the parser needs to know about a table.
type Columns interface {
	Find(name string) (int, error)
	// Others lists what a dot stands for, given the formula's target.
	Others(target int) []int
}

// A SyntaxError is a formula that cannot be read.
type SyntaxError struct {
	// Position counts characters from 1.
	Position int
	Cause    string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("formula, at character %d: %s", e.Position, e.Cause)
}

// Parse reads a formula. The first error sticks, and ends the input for the rest of the descent.
func Parse(text string, columns Columns) (*Formula, error) {
	p := &parser{text: text, rest: text, columns: columns}
	p.formula = Formula{Target: -1, Intercept: true, Named: map[int]bool{}}
	if !p.take("~") {
		p.formula.Target = p.column()
		p.expect("~")
	}
	p.formula.Terms = p.sum()
	if p.skipSpace(); p.rest != "" {
		p.fail("want +, -, : or * here; put a name that holds spaces or signs in `backticks`")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &p.formula, nil
}

type parser struct {
	text, rest string
	columns    Columns
	formula    Formula
	depth      int
	err        error
}

func (p *parser) stop(err error) {
	if p.err == nil {
		p.err, p.rest = err, ""
	}
}

func (p *parser) fail(format string, args ...any) {
	position := utf8.RuneCountInString(p.text[:len(p.text)-len(p.rest)]) + 1
	p.stop(&SyntaxError{position, fmt.Sprintf(format, args...)})
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *parser) take(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail("want %q here, as in \"y ~ a + log(b) + powers(c, 3)\"", token)
	}
}

// word is the bare name that comes next, if any.
func (p *parser) word() string {
	p.skipSpace()
	end := strings.IndexFunc(p.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(operators, r) })
	if end < 0 {
		return p.rest
	}
	return p.rest[:end]
}

func (p *parser) column() int {
	name := p.word()
	if name != "" {
		p.take(name)
	} else if p.take("`") {
		quoted, rest, closed := strings.Cut(p.rest, "`")
		if !closed {
			p.fail("the backtick is never closed")
		} else {
			name, p.rest = quoted, rest
		}
	} else {
		p.fail("want a column name here")
	}
	if p.err != nil {
		return 0
	}
	column, err := p.columns.Find(name)
	if err != nil {
		p.stop(err)
	}
	p.formula.Named[column] = true
	return column
}

func (p *parser) power() int {
	word := p.word()
	power, err := strconv.Atoi(word)
	if err != nil || power < 1 || power > MaxPower {
		p.fail("want a whole power from 1 to %d here", MaxPower)
		return 1
	}
	p.take(word)
	return power
}

func (p *parser) sum() (terms []Term) {
	for remove := p.take("-"); ; {
		switch word := p.word(); {
		case word == "0" || word == "1":
			p.take(word)
			p.formula.Intercept = (word == "1") != remove
		case remove:
			terms = without(terms, p.crossing())
		default:
			terms = p.bounded(append(terms, p.crossing()...))
		}
		if remove = p.take("-"); !remove && !p.take("+") {
			return without(terms, nil)
		}
	}
}

// crossing reads a*b, which is short for a + b + a:b.
func (p *parser) crossing() []Term {
	terms := p.interaction()
	for p.take("*") {
		right := p.interaction()
		terms = p.bounded(slices.Concat(terms, right, p.products(terms, right)))
	}
	return terms
}

func (p *parser) interaction() []Term {
	terms := p.atom()
	for p.take(":") {
		terms = p.products(terms, p.atom())
	}
	return terms
}

func (p *parser) products(left, right []Term) (terms []Term) {
	for _, a := range left {
		for _, b := range right {
			product := a.times(b)
			if len(product) > maxFactors {
				p.fail("a term has more than %d factors", maxFactors)
			}
			if terms = p.bounded(append(terms, product)); p.err != nil {
				return nil
			}
		}
	}
	return terms
}

func (p *parser) bounded(terms []Term) []Term {
	if len(terms) > maxTerms {
		p.fail("the formula has more than %d terms", maxTerms)
		return nil
	}
	return terms
}

func (p *parser) atom() (terms []Term) {
	if p.take("(") {
		if p.depth++; p.depth > maxDepth {
			p.fail("more than %d brackets are open", maxDepth)
		}
		terms = p.sum()
		p.depth--
		p.expect(")")
		return terms
	}
	word := p.word()
	if word == "." {
		p.take(word)
		for _, column := range p.columns.Others(p.formula.Target) {
			terms = append(terms, Of(column))
		}
		return terms
	}
	factor := Factor{Power: 1}
	if word == "" || !strings.HasPrefix(strings.TrimSpace(p.rest[len(word):]), "(") {
		factor.Column = p.column()
	} else if word == "powers" {
		return p.powers()
	} else {
		factor.Func, factor.Column = word, p.argument(word)
	}
	if p.take("^") {
		factor.Power = p.power()
	}
	return []Term{{factor}}
}

func (p *parser) argument(function string) int {
	if function != Log && function != Sqrt {
		p.fail("unknown function %q: there are log, sqrt and powers", function)
	}
	p.take(function)
	p.take("(")
	column := p.column()
	p.expect(")")
	return column
}

func (p *parser) powers() (terms []Term) {
	p.take("powers")
	p.take("(")
	column := p.column()
	p.expect(",")
	for power := range p.power() {
		terms = append(terms, Term{{Column: column, Power: power + 1}})
	}
	p.expect(")")
	return terms
}
