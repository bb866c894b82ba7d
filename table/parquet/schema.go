package parquet

import (
	"errors"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/table"
)

// describe makes a column of each child of the schema's root. The schema is a tree, flattened depth first,
// and row groups have a chunk for each of its leaves. It returns each column's first leaf, and their number.
func (s *source) describe(schema []format.SchemaElement) (firstLeaves []int, leaves int, err error) {
	if len(schema) == 0 || schema[0].NumChildren.V <= 0 {
		return nil, 0, errors.New("it has no columns")
	}
	next := 1
	for range schema[0].NumChildren.V {
		first := next
		firstLeaves = append(firstLeaves, leaves)
		for pending := int64(1); pending > 0; next++ {
			if next == len(schema) || schema[next].NumChildren.V < 0 {
				return nil, 0, damaged("its schema is cut short")
			}
			children := schema[next].NumChildren.V
			if pending += int64(children) - 1; children == 0 && schema[next].Type.Valid {
				leaves++
			}
		}
		if err := s.addColumn(&schema[first]); err != nil {
			return nil, 0, err
		}
	}
	return firstLeaves, leaves, nil
}

func (s *source) addColumn(e *format.SchemaElement) error {
	column := table.Column{Name: strings.Clone(e.Name), Kind: table.Text, Aside: "a nested column"}
	var t *valueType
	if e.NumChildren.V == 0 && e.Type.Valid && e.RepetitionType.V != format.Repeated {
		if t = typeOf(e); t == nil {
			return damaged("column %q has an impossible type", e.Name)
		}
		column.Kind, column.Aside, column.Style.Date = t.kind, t.aside, t.date
		// A column of nothing but nulls declares no type, and yields to what another file says.
		_, column.Guessed = e.LogicalType.Value.(*format.NullType)
	}
	if strings.HasPrefix(e.Name, "__index_level_") || e.Name == "__null_dask_index__" {
		column.Aside = "a row index"
	}
	s.columns, s.types = append(s.columns, column), append(s.types, t)
	return nil
}

// typeOf returns nil if the element makes no sense.
func typeOf(e *format.SchemaElement) *valueType {
	t := physicalType(e.Type.V, int(e.TypeLength.V))
	if t == nil {
		return nil
	}
	t.optional = e.RepetitionType.V == format.Optional
	isInteger := t.physical == format.Int32 || t.physical == format.Int64
	isBytes := t.physical == format.ByteArray || t.physical == format.FixedLenByteArray
	switch logical := logicalType(e).(type) {
	case *format.IntType:
		if isInteger && !logical.IsSigned {
			t.setUnsigned()
		}
	case *format.DecimalType:
		if !isInteger && !isBytes || logical.Scale < -maxScale || logical.Scale > maxScale {
			return nil
		}
		t.setDecimal(int(logical.Scale))
	case *format.DateType:
		if t.physical == format.Int32 {
			t.spell, t.date = spellDate, true
		}
	case *format.TimestampType:
		t.date = true
		return t.withClock(logical.Unit, timestampLayout)
	case *format.TimeType:
		return t.withClock(logical.Unit, timeLayout)
	case *format.Float16Type:
		if t.width == 2 {
			t.setFloat16()
		}
	case *format.UUIDType:
		if t.width == 16 {
			t.cellText = spellUUID
		}
	case *format.BsonType, *format.GeometryType, *format.GeographyType:
		if isBytes {
			t.setBinary()
		}
	case nil:
		if t.physical == format.FixedLenByteArray {
			t.setBinary()
		}
	}
	return t
}

// logicalType also translates the annotations of older writers.
func logicalType(e *format.SchemaElement) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: new(format.MilliSeconds)}, format.TimeUnit{Value: new(format.MicroSeconds)}
	switch e.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return new(format.StringType)
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V}
	case deprecated.Date:
		return new(format.DateType)
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return new(format.IntType)
	case deprecated.Bson:
		return new(format.BsonType)
	}
	return nil
}
