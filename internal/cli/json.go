package cli

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/model"
)

const bufferSize = 64 << 10

// A point is values by name, in order.
type point struct {
	names  []string
	values []float64
}

// writeJSON streams a result as one object, with its fields' names in snake case. encoding/json would refuse a NaN,
// and hold millions of coefficients in memory as text.
//
// A field that does not apply (NaN, "" or a nil pointer) is left out. Any other number that is not finite is null.
func writeJSON(w io.Writer, result any) error {
	e := jsonEncoder{out: bufio.NewWriterSize(w, bufferSize), fields: map[reflect.Type][]jsonField{}}
	e.value(reflect.ValueOf(result), 0)
	e.write("\n")
	return e.out.Flush()
}

type jsonEncoder struct {
	out    *bufio.Writer
	fields map[reflect.Type][]jsonField
}

type jsonField struct {
	key   string
	index []int
}

// write and writeBytes leave errors to Flush.
func (e *jsonEncoder) write(text string)      { _, _ = e.out.WriteString(text) }
func (e *jsonEncoder) writeBytes(text []byte) { _, _ = e.out.Write(text) }

func (e *jsonEncoder) value(v reflect.Value, depth int) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Float64:
		e.number(v.Float())
	case reflect.Int:
		e.writeBytes(strconv.AppendInt(e.out.AvailableBuffer(), v.Int(), 10))
	case reflect.Bool:
		e.write(strconv.FormatBool(v.Bool()))
	case reflect.String:
		e.text(v.String())
	case reflect.Slice:
		e.list(v, depth)
	default:
		if v.Type() == reflect.TypeFor[point]() {
			e.point(v.Interface().(point))
		} else {
			e.object(v, depth)
		}
	}
}

func (e *jsonEncoder) number(x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		e.write("null")
	} else {
		e.writeBytes(model.AppendFloat(e.out.AvailableBuffer(), x))
	}
}

func (e *jsonEncoder) text(s string) {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		quoted, _ := json.Marshal(s) // no string fails
		e.writeBytes(quoted)
		return
	}
	e.write(`"`)
	e.write(s)
	e.write(`"`)
}

// separate goes before an item. Each of the top object's fields has a line, and so has each item of a list there.
func (e *jsonEncoder) separate(first bool, indent string) {
	if !first {
		e.write(",")
	}
	if e.write(indent); indent == "" && !first {
		e.write(" ")
	}
}

func (e *jsonEncoder) list(v reflect.Value, depth int) {
	indent, end := "", "]"
	if depth == 1 && v.Len() > 0 {
		indent, end = "\n    ", "\n  ]"
	}
	e.write("[")
	for i := range v.Len() {
		e.separate(i == 0, indent)
		e.value(v.Index(i), depth+1)
	}
	e.write(end)
}

func (e *jsonEncoder) point(p point) {
	e.write("{")
	for i, name := range p.names {
		e.separate(i == 0, "")
		e.text(name)
		e.write(": ")
		e.number(p.values[i])
	}
	e.write("}")
}

func (e *jsonEncoder) object(v reflect.Value, depth int) {
	indent, end, first := "", "}", true
	if depth == 0 {
		indent, end = "\n  ", "\n}"
	}
	e.write("{")
	for _, f := range e.fieldsOf(v.Type()) {
		if field := v.FieldByIndex(f.index); applies(f.key, field) {
			e.separate(first, indent)
			e.text(f.key)
			e.write(": ")
			e.value(field, depth+1)
			first = false
		}
	}
	e.write(end)
}

func applies(key string, field reflect.Value) bool {
	switch field.Kind() {
	case reflect.Float64:
		return !math.IsNaN(field.Float()) || key == "loss" || key == "estimate" || key == "value"
	case reflect.String:
		return field.Len() > 0
	case reflect.Pointer:
		return !field.IsNil() && field.Type() != reflect.TypeFor[*descent.Model]() && field.Type() != reflect.TypeFor[*descent.Recording]()
	}
	return true
}

func (e *jsonEncoder) fieldsOf(t reflect.Type) []jsonField {
	fields, known := e.fields[t]
	if !known {
		for _, field := range reflect.VisibleFields(t) {
			if field.IsExported() && !field.Anonymous {
				fields = append(fields, jsonField{snakeCase(field.Name), field.Index})
			}
		}
		e.fields[t] = fields
	}
	return fields
}

func snakeCase(name string) string {
	if name == "FPValue" { // two words of one letter
		return "f_p_value"
	}
	var key strings.Builder
	for i, r := range name {
		afterWord := i > 0 && unicode.IsLower(rune(name[i-1]))
		startsWord := i > 0 && i+1 < len(name) && unicode.IsLower(rune(name[i+1]))
		if unicode.IsUpper(r) && (afterWord || startsWord) {
			key.WriteByte('_')
		}
		key.WriteRune(unicode.ToLower(r))
	}
	return key.String()
}
