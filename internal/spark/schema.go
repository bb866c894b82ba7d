package spark

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/apache/spark-connect-go/spark/sql/types"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/number"
	"github.com/descent/descent/table"
)

// A schema describes a Spark table, on the driver and on workers.
type schema struct {
	Name      string
	Described []table.Column
	Types     []columnType
}

func (s *schema) Columns() []table.Column { return s.Described }
func (s *schema) Splits() int             { return 1 }
func (s *schema) Notes() []string         { return nil }

// Place names no row, since the rows of a table have no numbers that a user could look up.
func (s *schema) Place(_, _ int) string { return fmt.Sprintf("table %q", s.Name) }

func (s *schema) add(field types.StructField) {
	column, kind := table.Column{Name: field.Name}, typeOf(field.DataType)
	switch kind {
	case unsupported:
		column.Kind, column.Aside = table.Text, "not a number, a date or text"
	case textType:
		column.Kind = table.Text
	}
	s.Described, s.Types = append(s.Described, column), append(s.Types, kind)
}

// A columnType says how the cells of a column travel. They arrive as the numbers and levels that the same column
// gives in a Parquet file, so that a model fitted to one predicts from the other. A null is an empty cell.
type columnType uint8

const (
	unsupported columnType = iota
	textType               // in hexadecimal, which has no separators
	exactType              // integers and decimals
	floatType
	doubleType
	booleanType
	dateType
	timestampType // in microseconds
	localTimestampType
)

func typeOf(declared types.DataType) columnType {
	switch declared.(type) {
	case types.StringType:
		return textType
	case types.ByteType, types.ShortType, types.IntegerType, types.LongType, types.DecimalType:
		return exactType
	case types.FloatType:
		return floatType
	case types.DoubleType:
		return doubleType
	case types.BooleanType:
		return booleanType
	case types.DateType:
		return dateType
	case types.TimestampType:
		return timestampType
	case types.TimestampNtzType:
		return localTimestampType
	}
	return unsupported
}

// sql spells a column's cells for a field of the given kind. Java prints enough digits to give a double back exactly.
func (t columnType) sql(column string, kind table.Kind) string {
	format := "%s"
	switch numeric := kind == table.Number; {
	case t == textType:
		return "hex(" + column + ")"
	case t == timestampType:
		format = "unix_micros(%s)"
	case t == localTimestampType:
		format = "timestampdiff(MICROSECOND, TIMESTAMP_NTZ'1970-01-01 00:00:00', %s)"
	case t == floatType && numeric:
		format = "CAST(%s AS DOUBLE)"
	case t == booleanType && numeric:
		format = "CAST(%s AS INT)"
	case t == dateType && numeric:
		format = "unix_date(%s)"
	}
	return "CAST(" + fmt.Sprintf(format, column) + " AS STRING)"
}

// asNumbers reports whether a field's cells are taken as numbers. Package table spells those that are to be levels.
func (t columnType) asNumbers(kind table.Kind) bool {
	return t == floatType || t == doubleType || t != textType && kind == table.Number
}

func (t columnType) isTimestamp() bool { return t == timestampType || t == localTimestampType }

func moment(cell []byte) (time.Time, error) {
	micros, err := strconv.ParseInt(string(cell), 10, 64)
	return time.UnixMicro(micros).UTC(), err
}

func (t columnType) number(text []byte) (float64, error) {
	if len(text) == 0 {
		return math.NaN(), nil
	}
	if t.isTimestamp() {
		at, err := moment(text)
		return cell.Days(at), err
	}
	if x, plain := number.Parse(text); plain {
		return x, nil
	}
	return strconv.ParseFloat(string(text), 64) // NaN and Infinity
}

func (t columnType) text(cell []byte) (string, error) {
	switch {
	case t == textType:
		text, err := hex.AppendDecode(cell[:0], cell)
		return string(text), err
	case t.isTimestamp() && len(cell) > 0:
		at, err := moment(cell)
		return at.Format(time.DateTime + ".999999"), err
	}
	return string(cell), nil
}
