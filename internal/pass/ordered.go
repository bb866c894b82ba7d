package pass

import (
	"context"
	"sync"
)

// Ordered computes work for each index below n on up to the given number of threads, and hands the results to
// consume in order, one at a time. The error is the one of the lowest index.
func Ordered[T any](ctx context.Context, n, threads int, work func(thread, index int) (T, error), consume func(T) error) error {
	threads = max(1, min(threads, n))
	line := &line[T]{n: n, window: make([]outcome[T], Waiting(threads)), consume: consume}
	line.moved.L = &line.mutex
	run := func(thread int) {
		for index, ok := line.take(); ok; index, ok = line.take() {
			result := outcome[T]{err: ctx.Err(), ready: true}
			if result.err == nil {
				result.value, result.err = work(thread, index)
			}
			line.deliver(index, result)
		}
	}
	var group sync.WaitGroup
	for thread := 1; thread < threads; thread++ {
		group.Go(func() { run(thread) })
	}
	run(0)
	group.Wait()
	return line.err
}

// Waiting is the most results of [Ordered] that are under way at once, from their work to their consumption.
func Waiting(threads int) int { return 2 * threads }

type outcome[T any] struct {
	value T
	err   error
	ready bool
}

// A line holds the results that are waiting for earlier ones.
type line[T any] struct {
	mutex              sync.Mutex
	moved              sync.Cond
	n, taken, consumed int
	window             []outcome[T]
	consume            func(T) error
	consuming          bool
	err                error
}

func (l *line[T]) take() (int, bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for l.err == nil && l.taken < l.n && l.taken-l.consumed == len(l.window) {
		l.moved.Wait()
	}
	if l.err != nil || l.taken == l.n {
		return 0, false
	}
	l.taken++
	return l.taken - 1, true
}

// deliver files a result. Whoever finds the next one ready consumes it, while the others go on working.
func (l *line[T]) deliver(index int, result outcome[T]) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.window[index%len(l.window)] = result
	for !l.consuming && l.err == nil {
		slot := &l.window[l.consumed%len(l.window)]
		if !slot.ready {
			return
		}
		result, *slot = *slot, outcome[T]{}
		if result.err == nil {
			l.consuming = true
			l.mutex.Unlock()
			result.err = l.consume(result.value)
			l.mutex.Lock()
			l.consuming = false
		}
		l.err = result.err
		l.consumed++
		l.moved.Broadcast()
	}
}
