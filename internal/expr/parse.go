// Package expr turns an arithmetic expression into a function with exact first and second derivatives.
package expr

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// Limits that keep a refusal, and a Hessian, quick.
const (
	MaxLength    = 20_000 // bytes
	MaxDepth     = 200    // of parentheses
	MaxVariables = 500
)

// An Expression is a parsed function of its variables. It is safe for concurrent use.
type Expression struct {
	variables []string
	nodes     []node // operands before what uses them, so the last is the result
}

// A node is a constant, a variable, or an operation on one or two earlier nodes.
type node struct {
	operation   operation // nil for a leaf
	left, right int
	variable    int // −1 unless the node is one
	constant    float64
}

func (n node) isConstant() bool { return n.operation == nil && n.variable < 0 }

// Variables lists the variables in order of first appearance, which is their order in the Problem.
func (e *Expression) Variables() []string { return slices.Clone(e.variables) }

// Parse reads an expression of numbers, variables, pi, e, + - * / ^ (or **) and functions of one argument.
// A mistake at some place in the text is an [*Error].
func Parse(text string) (*Expression, error) {
	src, err := scan(text)
	if err != nil {
		return nil, err
	}
	tree, err := parser.ParseWithConfig(string(src.skeleton), &conf.Config{})
	if syntax := (*file.Error)(nil); errors.As(err, &syntax) {
		if strings.Contains(syntax.Message, "nesting") {
			return nil, src.errorAt(syntax.From, "operators are nested too deeply")
		}
		return nil, src.unexpected(syntax.From)
	} else if err != nil {
		return nil, err
	}
	c := compiler{source: src}
	if _, err := c.compile(tree.Node); err != nil {
		return nil, err
	}
	return &c.Expression, nil
}

type compiler struct {
	*source
	Expression
}

// compile appends the nodes of a tree, and returns the index of its root.
func (c *compiler) compile(tree ast.Node) (int, error) {
	switch t := tree.(type) {
	case *ast.IdentifierNode:
		return c.leaf(t.Location().From)
	case *ast.UnaryNode:
		if t.Operator == "+" {
			return c.compile(t.Node)
		}
		return c.apply(negate, t.Node)
	case *ast.BinaryNode:
		return c.apply(operators[t.Operator], t.Left, t.Right)
	case *ast.CallNode:
		if callee, ok := t.Callee.(*ast.IdentifierNode); ok {
			return c.call(callee.Location().From, t.Arguments)
		}
	}
	return 0, c.unexpected(tree.Location().From)
}

func (c *compiler) add(n node) int {
	c.nodes = append(c.nodes, n)
	return len(c.nodes) - 1
}

func (c *compiler) addConstant(v float64) int { return c.add(node{variable: -1, constant: v}) }

func (c *compiler) leaf(at int) (int, error) {
	word := c.words[at]
	switch {
	case word == "pi" || word == "π":
		return c.addConstant(math.Pi), nil
	case word == "e":
		return c.addConstant(math.E), nil
	case functions[word] != nil:
		return 0, c.errorAt(at, "%q is a function: write %s(x)", word, word)
	case isNumber(word):
		v, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return 0, c.errorAt(at, "the number is too large: the limit is %.1e", math.MaxFloat64)
		}
		return c.addConstant(v), nil
	}
	i := slices.Index(c.variables, word)
	if i < 0 {
		if i = len(c.variables); i == MaxVariables {
			return 0, c.errorAt(at, "there are more than %d variables", MaxVariables)
		}
		c.variables = append(c.variables, word)
	}
	return c.add(node{variable: i}), nil
}

func (c *compiler) call(at int, arguments []ast.Node) (int, error) {
	name := c.words[at]
	switch {
	case functions[name] == nil:
		return 0, c.errorAt(at, "%q is not a function: put * after it to multiply, or choose from %s",
			name, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	case len(arguments) != 1:
		return 0, c.errorAt(at, "%s takes one argument, not %d", name, len(arguments))
	}
	return c.apply(functions[name], arguments[0])
}

// apply adds an operation on one or two operands, or its result if they are constant.
func (c *compiler) apply(op operation, operands ...ast.Node) (int, error) {
	first := len(c.nodes)
	left, err := c.compile(operands[0])
	right := left
	if err == nil && len(operands) == 2 {
		right, err = c.compile(operands[1])
	}
	if err != nil {
		return 0, err
	}
	if a, b := c.nodes[left], c.nodes[right]; a.isConstant() && b.isConstant() {
		c.nodes = c.nodes[:first]
		return c.addConstant(op(a.constant, b.constant).value), nil
	}
	return c.add(node{operation: op, left: left, right: right, variable: -1}), nil
}
