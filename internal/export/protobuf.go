package export

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is an encoded protocol buffer. The field numbers in this file are those of onnx.proto.
type message []byte

func (m message) integer(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) nested(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, values ...string) message {
	for _, value := range values {
		m = protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), value)
	}
	return m
}

func (m message) integers(field protowire.Number, values ...int) message {
	for _, value := range values {
		m = m.integer(field, int64(value))
	}
	return m
}

// An elementType is a TensorProto.DataType.
type elementType int64

const (
	int64Type  elementType = 7
	stringType elementType = 8
	doubleType elementType = 11
)

func tensor(element elementType, shape ...int) message {
	const dims, dataType = 1, 2
	return message{}.integers(dims, shape...).integer(dataType, int64(element))
}

func doubleTensor(values []float64, shape ...int) message {
	const rawData = 9
	raw := make([]byte, 0, 8*len(values))
	for _, x := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(x))
	}
	return tensor(doubleType, shape...).nested(rawData, raw)
}

// int64Tensor is a vector of one element.
func int64Tensor(value int) message {
	const int64Data = 7
	return tensor(int64Type, 1).integers(int64Data, value)
}

func stringTensor(values []string) message {
	const stringData = 6
	return tensor(stringType, len(values)).text(stringData, values...)
}

// The fields of an AttributeProto, and the values of its type.
const (
	attributeName, attributeInt, attributeInts, attributeStrings, attributeType = 1, 3, 8, 9, 20
	ofInt, ofInts, ofStrings                                                    = 2, 7, 8
)

func attribute(name string, of int64) message {
	return message{}.text(attributeName, name).integer(attributeType, of)
}

func intAttribute(name string, value int64) message {
	return attribute(name, ofInt).integer(attributeInt, value)
}

func intsAttribute(name string, values []int) message {
	return attribute(name, ofInts).integers(attributeInts, values...)
}

func stringsAttribute(name string, values []string) message {
	return attribute(name, ofStrings).text(attributeStrings, values...)
}

// A dimension is a TensorShapeProto.Dimension.
type dimension = message

func fixed(size int) dimension { return message{}.integers(1, size) }

func variable(name string) dimension { return message{}.text(2, name) }

func valueInfo(name string, element elementType, dimensions ...dimension) message {
	const infoName, infoType, tensorType, elemType, tensorShape, dim = 1, 2, 1, 1, 2, 1
	var shape message
	for _, d := range dimensions {
		shape = shape.nested(dim, d)
	}
	typed := message{}.integer(elemType, int64(element)).nested(tensorShape, shape)
	return message{}.text(infoName, name).nested(infoType, message{}.nested(tensorType, typed))
}

const mlDomain = "ai.onnx.ml"

func node(domain, op string, inputs []string, output string, attributes []message) message {
	const nodeInput, nodeOutput, opType, nodeAttribute, nodeDomain = 1, 2, 4, 5, 7
	m := message{}.text(nodeInput, inputs...).text(nodeOutput, output).text(opType, op).text(nodeDomain, domain)
	for _, a := range attributes {
		m = m.nested(nodeAttribute, a)
	}
	return m
}

// The fields of a GraphProto, and the name of a TensorProto.
const graphNode, graphName, graphInitializer, graphInput, graphOutput, tensorName = 1, 2, 5, 11, 12, 8

// modelProto asks for operator sets from 2022, which are all that the graph needs.
func modelProto(graph message, metadata ...[2]string) message {
	const irVersion, producerName, modelGraph, opsetImport, metadataProps = 1, 2, 7, 8, 14
	m := message{}.integer(irVersion, 8).text(producerName, "descent").nested(modelGraph, graph.text(graphName, "descent"))
	m = m.nested(opsetImport, message{}.text(1, "").integer(2, 17)).nested(opsetImport, message{}.text(1, mlDomain).integer(2, 2))
	for _, entry := range metadata {
		m = m.nested(metadataProps, message{}.text(1, entry[0]).text(2, entry[1]))
	}
	return m
}
