package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
	writer "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
)

// A handmade file has one optional column "x" of doubles in one page, in forms that no writer at hand produces.
type handmade struct {
	rows          int
	levelEncoding format.Encoding
	codec         format.CompressionCodec
	decodedSize   int
	page          []byte
}

func (h handmade) bytes(t testing.TB) []byte {
	marshal := func(v any) []byte {
		data, err := thrift.Marshal(new(thrift.CompactProtocol), v)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	chunk := append(marshal(&format.PageHeader{
		UncompressedPageSize: int32(h.decodedSize), CompressedPageSize: int32(len(h.page)),
		DataPageHeader: thrift.New(format.DataPageHeader{NumValues: int32(h.rows), DefinitionLevelEncoding: h.levelEncoding}),
	}), h.page...)
	footer := marshal(&format.FileMetaData{
		NumRows: int64(h.rows),
		Schema: []format.SchemaElement{
			{Name: "root", NumChildren: thrift.New[int32](1)},
			{Name: "x", Type: thrift.New(format.Double), RepetitionType: thrift.New(format.Optional)},
		},
		RowGroups: []format.RowGroup{{NumRows: int64(h.rows), Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{
			Type: format.Double, Codec: h.codec, NumValues: int64(h.rows), DataPageOffset: int64(len(magic)),
			TotalCompressedSize: int64(len(chunk)), TotalUncompressedSize: int64(len(h.page)),
		}}}}},
	})
	return slices.Concat([]byte(magic), chunk, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

// noise returns the content of a page of random numbers that begins with some nulls, and its cells.
func noise(nulls, values int) (page []byte, cells []string) {
	levels := append(binary.AppendUvarint(nil, uint64(nulls)<<1), 0)
	levels = append(binary.AppendUvarint(levels, uint64(values)<<1), 1)
	page, cells = append(binary.LittleEndian.AppendUint32(nil, uint32(len(levels))), levels...), slices.Repeat([]string{missing}, nulls)
	random := rand.New(rand.NewPCG(3, 4))
	for range values {
		x := random.NormFloat64()
		page, cells = binary.LittleEndian.AppendUint64(page, math.Float64bits(x)), append(cells, tabletest.Number(x))
	}
	return page, cells
}

// literals wraps data as Snappy does when it finds nothing to compress.
func literals(data []byte, size int) []byte {
	out := binary.AppendUvarint(nil, uint64(len(data)))
	for piece := range slices.Chunk(data, size) {
		out = append(binary.LittleEndian.AppendUint16(append(out, 61<<2), uint16(len(piece)-1)), piece...)
	}
	return out
}

func TestStoredPages(t *testing.T) {
	page, cells := noise(3, 20_000)
	for name, c := range map[string]struct {
		codec  format.CompressionCodec
		page   []byte
		stored bool
	}{
		"uncompressed":    {format.Uncompressed, page, true},
		"literals":        {format.Snappy, literals(page, 1<<16), true},
		"uneven literals": {format.Snappy, literals(page, 40_001), true},
		"short literals":  {format.Snappy, literals(page, 1000), false},
	} {
		t.Run(name, func(t *testing.T) {
			if decoded, err := snappy.Decode(nil, c.page); c.codec == format.Snappy && !bytes.Equal(decoded, page) {
				t.Fatalf("the test's own Snappy is wrong: %v", err)
			}
			s := mustOpen(t, handmade{len(cells), format.RLE, c.codec, len(page), c.page}.bytes(t))
			tabletest.Expect(t, s, "x", table.Number, cells...)
			r := s.NewReader([]table.Field{{}}).(*reader)
			if err := r.Read(0, func(*table.Block) error { return nil }); err != nil {
				t.Fatal(err)
			}
			if held := 8 * cap(r.fields[0].values.body.memory); (held < len(page)) != c.stored {
				t.Errorf("the reader holds %d bytes for a page of %d", held, len(page))
			}
		})
	}
}

func TestHadoopFramesAndBitPackedLevels(t *testing.T) {
	page := binary.LittleEndian.AppendUint64([]byte{0b0100_0000}, math.Float64bits(2.5))
	block := append([]byte{byte(len(page)) << 4}, page...) // An LZ4 block of one literal.
	framed := append([]byte{0, 0, 0, byte(len(page)), 0, 0, 0, byte(len(block))}, block...)
	for _, data := range [][]byte{framed, block} {
		s := mustOpen(t, handmade{3, format.BitPacked, format.Lz4, len(page), data}.bytes(t))
		tabletest.Expect(t, s, "x", table.Number, missing, "2.5", missing)
	}
}

func readAll(data []byte) error {
	s, err := openBytes(data)
	if err != nil {
		return err
	}
	for _, kind := range []table.Kind{table.Raw, table.Text, table.Number} {
		for i, t := range s.(*source).types {
			if t == nil {
				continue
			}
			reader := s.NewReader([]table.Field{{Column: i, Kind: kind}})
			for split := range s.Splits() {
				// A few bytes may rightly stand for billions of rows.
				blocks := 0
				failure := reader.Read(split, func(*table.Block) error {
					if blocks++; blocks > 100 {
						return errLargePage
					}
					return nil
				})
				if err == nil && kind == table.Raw {
					err = failure
				}
			}
		}
	}
	return err
}

func TestDamageIsNamed(t *testing.T) {
	page, _ := noise(0, 5)
	checked := write(t, []struct{ X float64 }{{1}, {math.Pi}, {9}})
	checked[bytes.Index(checked, binary.LittleEndian.AppendUint64(nil, math.Float64bits(math.Pi)))] ^= 1
	ending := func(footer []byte) []byte {
		return slices.Concat([]byte(magic), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
	}
	for _, c := range []struct {
		data []byte
		says string
	}{
		{readFile(t, fixtures[0])[:1000], "cut short"},
		{[]byte(magic), "cut short"},
		{checked, "checksum"},
		{handmade{6, format.RLE, format.Uncompressed, len(page), page}.bytes(t), "fewer values"},
		{handmade{5, format.RLE, format.Uncompressed, len(page) - 1, page[:len(page)-1]}.bytes(t), "fewer values"},
		{handmade{5, format.RLE, format.Zstd, 1 << 29, page}.bytes(t), "impossible header"},
		{handmade{5, format.RLE, format.Gzip, len(page), page}.bytes(t), "cannot be decompressed"},
		{handmade{5, format.RLE, format.LZO, len(page), page}.bytes(t), "LZO) is not supported"},
		{ending([]byte("\x29\xfc\xff\xff\xff\xff\x07")), "cannot be decoded"}, // A list of 2³¹ schema elements.
		{ending(bytes.Repeat([]byte{0xfc}, 16<<20)), "cannot be decoded"},     // Structs within structs.
	} {
		tabletest.ExpectError(t, readAll(c.data), c.says, "t.parquet")
	}
}

func damageSeeds(t testing.TB) (seeds [][]byte) {
	for _, path := range fixtures {
		seeds = append(seeds, readFile(t, path))
	}
	rows, _ := records(40)
	for _, codec := range codecs {
		seeds = append(seeds, write(t, rows, writer.Compression(codec)))
	}
	return seeds
}

func TestRandomDamageTakesLittleMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, seed := range damageSeeds(t)[:4] {
		for range 150 {
			data := slices.Clone(seed)
			for range 1 + random.IntN(3) {
				copy(data[random.IntN(len(data)):], [][]byte{{byte(random.Uint32())}, {0xfe, 0xff, 0xff, 0x7f}}[random.IntN(2)])
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			err := readAll(data)
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > 32<<20 {
				t.Fatalf("a file of %d bytes took %d, and gave error %v", len(data), used, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range damageSeeds(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := readAll(data); err != nil && err != errLargePage {
			tabletest.ExpectError(t, err, "t.parquet")
		}
	})
}

func BenchmarkStoredDoubles(b *testing.B) {
	page, cells := noise(0, 125_000)
	data := handmade{len(cells), format.RLE, format.Snappy, len(page), literals(page, 1<<16)}.bytes(b)
	tabletest.Benchmark(b, mustOpen(b, data), len(data))
}

func TestDamagedLiteralTags(t *testing.T) {
	page, cells := noise(0, 9000)
	const first, second = 3, 3 + 3 + 1<<16 // Where the tags are, after the length.
	for _, at := range []int{0, 1, 2, first, first + 1, first + 2, second, second + 1, second + 2} {
		for bit := range 8 {
			data := literals(page, 1<<16)
			data[at] ^= 1 << bit
			_, err := tabletest.Read(mustOpen(t, handmade{len(cells), format.RLE, format.Snappy, len(page), data}.bytes(t)), 0, table.Number)
			tabletest.ExpectError(t, err, "damaged")
		}
	}
}
