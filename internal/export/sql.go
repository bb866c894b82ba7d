// Package export rewrites a model, with its preprocessing, for other systems to run.
package export

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/model"
	"github.com/descent/descent/table"
)

// maxSQLSize bounds the text of a classifier, in which each class's column repeats the scores of all.
const maxSQLSize = 64 << 20

// SQL writes what goes between SELECT and FROM, in words that PostgreSQL and SQLite read alike: one expression,
// or for a classifier the columns prediction and p_LABEL. A row that has no prediction gives NULL.
func SQL(w io.Writer, m *model.Model) error {
	if err := checkSQL(m); err != nil {
		return err
	}
	layout := m.Design.Layout()
	var scores []string
	for k := range m.Intercepts {
		scores = append(scores, sqlScore(m, layout, k))
	}
	text := scores[0]
	if labels := m.Design.Labels(); labels != nil {
		if len(scores) == 1 {
			scores = []string{"0.0", text}
		}
		from := naming(scores)
		if (len(from)+100*len(labels))*(len(labels)+1) > maxSQLSize {
			return fmt.Errorf("the SQL for %d classes would take over %d MiB: export --to onnx", len(labels), maxSQLSize>>20)
		}
		text = classifierColumns(labels, from)
	} else if m.Family == (loss.Poisson{}) {
		// PostgreSQL fails the whole query when exp overflows or underflows.
		text = "(SELECT CASE WHEN s0 < -708 THEN 0.0 WHEN s0 < 709.78 THEN exp(s0) END" + naming(scores) + ")"
	}
	_, err := io.WriteString(w, text+"\n")
	return err
}

func checkSQL(m *model.Model) error {
	for _, v := range m.Design.Variables {
		if v.Kind == table.Sparse {
			return errors.New("sparse features have no columns in SQL: export --to onnx")
		}
		if strings.Contains(v.Name+strings.Join(v.Levels, ""), "\x00") {
			return fmt.Errorf("the name or a level of column %q has a NUL character, which SQL cannot hold: export --to onnx", v.Name)
		}
	}
	return nil
}

// naming is a FROM clause that calls the scores s0, s1 and so on.
// Its LIMIT stops PostgreSQL from working them out again at each mention.
func naming(scores []string) string {
	named := make([]string, len(scores))
	for k, score := range scores {
		named[k] = fmt.Sprintf("%s AS s%d", score, k)
	}
	return " FROM (SELECT\n" + strings.Join(named, ",\n") + " LIMIT 1) AS scores"
}

func classifierColumns(labels []string, from string) string {
	var choice strings.Builder
	var probabilities []string
	for k, label := range labels {
		// The first class that no later one beats is the first of the likeliest.
		beats, odds := []string{fmt.Sprintf("s%d IS NOT NULL", k)}, []string{"1.0"}
		for j := range labels {
			if j > k {
				beats = append(beats, fmt.Sprintf("s%d >= s%d", k, j))
			}
			if j != k {
				odds = append(odds, fmt.Sprintf("exp(CASE WHEN %[1]s > 700 THEN 700 WHEN %[1]s < -700 THEN -700 ELSE %[1]s END)", fmt.Sprintf("s%d - s%d", j, k)))
			}
		}
		fmt.Fprintf(&choice, "\n  WHEN %s THEN %s", strings.Join(beats, " AND "), sqlString(label))
		probabilities = append(probabilities, fmt.Sprintf("(SELECT 1.0 / (%s)%s) AS %s", sqlSum(odds), from, sqlName("p_"+label)))
	}
	return "(SELECT CASE" + choice.String() + " END" + from + `) AS "prediction",` + "\n" + strings.Join(probabilities, ",\n")
}

// sqlScore keeps the terms whose coefficients are zero, because a row that lacks one still has no prediction.
func sqlScore(m *model.Model, layout *design.Layout, output int) string {
	parts := []string{sqlNumber(m.Intercepts[output])}
	if offset := layout.Find(design.Offset); offset >= 0 {
		parts = append(parts, sqlValue(&layout.Variables[offset]))
	}
	for _, span := range layout.Spans {
		factors := []string{sqlSlope(layout, span.Categories, m.Slopes.Row(output), span.First, span.Count)}
		for _, factor := range span.Numeric {
			factors = append(factors, sqlFactor(&layout.Variables[factor.Column], factor))
		}
		parts = append(parts, strings.Join(factors, " * "))
	}
	return double(sqlSum(parts))
}

// sqlSlope chooses among a run of slots by the row's levels. The last category varies fastest.
func sqlSlope(layout *design.Layout, categories []int, slopes []float64, first, count int) string {
	if len(categories) == 0 {
		if layout.IsAbsent(first) {
			return double("NULL")
		}
		return sqlNumber(slopes[first])
	}
	v := &layout.Variables[categories[0]]
	stride := count / len(v.Levels)
	var text strings.Builder
	fmt.Fprintf(&text, "CASE trim(CAST(%s AS TEXT))", sqlName(v.Name))
	for level, code := range model.Spellings(v.Levels) {
		fmt.Fprintf(&text, "\n      WHEN %s THEN %s", sqlString(level), sqlSlope(layout, categories[1:], slopes, first+code*stride, stride))
	}
	return text.String() + " END"
}

// sqlValue reads a numeric column. A cast alone would keep PostgreSQL's NaN, and make 0 of SQLite's text: an empty
// cell, NA, or the name of a column that is not there. Both sort above every number, so one comparison finds them.
func sqlValue(v *design.Variable) string {
	name, otherwise := sqlName(v.Name), ""
	if v.Filled {
		// SQLite may read an unknown name as a string. That must not pass for a missing value.
		otherwise = fmt.Sprintf(" WHEN %s IS NULL OR CAST(%[1]s AS TEXT) <> %s THEN %s", name, sqlString(v.Name), sqlNumber(v.Fill))
	}
	return fmt.Sprintf("CASE WHEN %s < %s THEN %s%s END", name, double("1e308"), double(name), otherwise)
}

// sqlFactor is NULL where the factor is undefined, for which PostgreSQL would fail the whole query.
func sqlFactor(v *design.Variable, factor formula.Factor) string {
	x := sqlValue(v)
	switch factor.Func {
	case formula.Log:
		x = fmt.Sprintf("CASE WHEN %s > 0 THEN ln(%[1]s) END", x)
	case formula.Sqrt:
		x = fmt.Sprintf("CASE WHEN %s >= 0 THEN sqrt(%[1]s) END", x)
	}
	if factor.Power == 1 {
		return x
	}
	// So it would for a power that overflows, or one that underflows here or when its coefficient multiplies it.
	root := 1 / float64(factor.Power)
	return fmt.Sprintf("CASE WHEN abs(%s) < %.3g THEN 0.0 WHEN abs(%[1]s) < %.3[3]g THEN power(%[1]s, %[4]d) END",
		x, math.Pow(1e-250, root), math.Pow(1e300, root), factor.Power)
}

// sqlSum adds in groups, because SQLite refuses an expression that is over 1,000 operators deep.
func sqlSum(parts []string) string {
	const group, plus = 64, "\n  + "
	if len(parts) <= group {
		return strings.Join(parts, plus)
	}
	var groups []string
	for chunk := range slices.Chunk(parts, group) {
		groups = append(groups, "("+strings.Join(chunk, plus)+")")
	}
	return sqlSum(groups)
}

func double(expression string) string { return "CAST(" + expression + " AS DOUBLE PRECISION)" }

// sqlNumber never writes an integer, which would bring integer arithmetic with it.
func sqlNumber(x float64) string {
	text := string(model.AppendFloat(nil, x))
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func sqlName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// sqlString spells a backslash so that it is one character whether or not PostgreSQL takes it for an escape.
func sqlString(text string) string {
	return "'" + stringEscapes.Replace(text) + "'"
}

var stringEscapes = strings.NewReplacer(`'`, `''`, `\`, `' || substr('\\', 1, 1) || '`)
