package terminal

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSafeHoweverWritesAreCut(t *testing.T) {
	const text = "é\x1b[2J\u009b\x9b\u202e\r\x7f\t町😀\n"
	const want = `é\u001b[2J\u009b` + "\ufffd" + `\u202e\u000d\u007f\u0009町😀` + "\n"
	for size := 1; size <= len(text); size++ {
		var got bytes.Buffer
		w := Safe(&got)
		for piece := range slices.Chunk([]byte(text), size) {
			if n, err := w.Write(piece); n != len(piece) || err != nil {
				t.Fatalf("wrote %d of %d: %v", n, len(piece), err)
			}
		}
		if got.String() != want {
			t.Errorf("in pieces of %d: got %q, want %q", size, &got, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for x, want := range map[float64]string{
		0: "0", 0.122: "0.122", 2.0 / 3: "0.6667", -550000: "-550000", 9999.7: "10000", 1.23456e-7: "1.235e-07", 2.5e12: "2.5e+12",
	} {
		if got := Number(x, 4); got != want {
			t.Errorf("%v is shown as %s, want %s", x, got, want)
		}
	}
}

func TestTableAlignsAndFolds(t *testing.T) {
	var table Table
	table.Text("", []string{"東京", "e\u0301"})
	table.Numbers("a", []string{"1.25", "-30"})
	table.Numbers("second", []string{"1", "2"})
	for width, want := range map[int]string{
		0:  "           a  second\n東京    1.25       1\ne\u0301     -30          2\n",
		19: "           a\n東京    1.25\ne\u0301     -30\n\n      second\n東京       1\ne\u0301          2\n",
	} {
		if got := table.Render(width); got != want {
			t.Errorf("in %d columns:\n%s\nwant\n%s", width, got, want)
		}
	}
}

// watch returns what a status line writes while work goes on, on a clock that only sleeping moves.
func watch(t *testing.T, width int, work func(*Status)) string {
	var screen bytes.Buffer
	synctest.Test(t, func(*testing.T) {
		s := NewStatus(&screen, func() int { return width })
		work(s)
		s.Stop()
		time.Sleep(time.Second)
	})
	return screen.String()
}

func TestQuickWorkShowsNoStatus(t *testing.T) {
	if got := watch(t, 80, func(s *Status) { s.Reading(0.5); time.Sleep(statusDelay / 2) }); got != "" {
		t.Errorf("wrote %q", got)
	}
}

func TestStatusFitsTheWindowAndIsWiped(t *testing.T) {
	got := watch(t, 20, func(s *Status) {
		s.Reading(0.5)
		time.Sleep(statusDelay + statusInterval/2)
		s.Iterating(12, "loss", 8.75)
		time.Sleep(statusInterval)
	})
	if want := "\rreading  50% [==  ]\r\riteration 12  loss \r\r" + strings.Repeat(" ", 19) + "\r"; got != want {
		t.Errorf("wrote %q, want %q", got, want)
	}
}

func BenchmarkSafe(b *testing.B) {
	text, w := bytes.Repeat([]byte("town=Zürich 0.125\n"), 4096), Safe(io.Discard)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := w.Write(text); err != nil {
			b.Fatal(err)
		}
	}
}
