package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// Work that ends within statusDelay shows nothing, so quick commands do not flicker.
	statusDelay    = 400 * time.Millisecond
	statusInterval = 100 * time.Millisecond
	barWidth       = 30
)

// A Status is one line that tells how long work is going, and is wiped when it ends. It uses no colour and no
// escape sequence. It is safe for concurrent use.
type Status struct {
	to    io.Writer
	width func() int
	timer *time.Timer

	mu        sync.Mutex
	share     float64
	iteration int
	measure   string // empty until an iteration is reported
	value     float64
	drawn     int // the length of the line on the screen
	stopped   bool
}

// NewStatus starts a status line on a terminal whose width may change. The caller must stop it.
func NewStatus(to io.Writer, width func() int) *Status {
	s := &Status{to: to, width: width}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = time.AfterFunc(statusDelay, s.tick)
	return s
}

// Reading reports what share of the data has been read.
func (s *Status) Reading(share float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.share = min(max(share, 0), 1)
}

// Iterating reports a solver's state, which takes the place of the bar.
func (s *Status) Iterating(iteration int, measure string, value float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.iteration, s.measure, s.value = iteration, measure, value
}

// Stop wipes the line. It does nothing on a nil Status.
func (s *Status) Stop() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer.Stop()
	if s.stopped = true; s.drawn > 0 {
		s.draw("")
	}
}

func (s *Status) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.stopped {
		s.draw(s.line())
		s.timer.Reset(statusInterval)
	}
}

func (s *Status) line() string {
	switch {
	case s.measure != "":
		return fmt.Sprintf("iteration %d  %s %s", s.iteration, s.measure, Number(s.value, 9))
	case s.share == 0 || s.share == 1:
		return "working"
	}
	line := fmt.Sprintf("reading %3d%%", int(100*s.share))
	if room := min(barWidth, s.width()-len(line)-len(" [] ")); room > 0 {
		done := int(s.share * float64(room))
		line += " [" + strings.Repeat("=", done) + strings.Repeat(" ", room-done) + "]"
	}
	return line
}

// draw stays off the last column, because a line that wraps cannot be drawn over.
func (s *Status) draw(line string) {
	room := max(s.width()-1, 0)
	line = line[:min(len(line), room)]
	_, _ = fmt.Fprintf(s.to, "\r%-*s\r", min(s.drawn, room), line) // the work matters more than its progress
	s.drawn = len(line)
}
