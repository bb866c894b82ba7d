package cell

import "testing"

func TestMeaningsMatchOtherSpellings(t *testing.T) {
	meanings := NewMeanings([]string{"2", "True", "2024-01-31", "2.1", "York", "7", "7.0", "2024-02-01", "0.0"})
	for level, want := range map[string]int{
		"2.0": 0, "TRUE": 1, "1": 1, "2024-01-31 00:00:00": 2, "1/31/2024": 2, "31.01.2024": 2, "false": 8,
		"02": -1, "2.000": -1, "2.10": -1, "york": -1, "7.00": -1, "01/02/2024": -1, "2024-01-31 00:00:01": -1,
	} {
		if got, found := meanings.Find(level); found != (want >= 0) || found && got != want {
			t.Errorf("%q: got %d, %v, want %d", level, got, found, want)
		}
	}
}
