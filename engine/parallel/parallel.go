// Package parallel spreads independent work over all cores.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Cores is how many pieces of work run at once.
func Cores() int { return runtime.GOMAXPROCS(0) }

// Each calls work for every item, and returns when all calls have.
func Each[Item any](items []Item, work func(Item)) {
	Map(items, func(item Item) struct{} {
		work(item)
		return struct{}{}
	})
}

// Map returns what work makes of each item, in the order of the items. A panic in
// any call is raised again in the caller's goroutine, where it can be recovered.
func Map[Item, Result any](items []Item, work func(Item) Result) []Result {
	results := make([]Result, len(items))
	var next atomic.Int64
	var failure atomic.Value
	drain := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.CompareAndSwap(nil, fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			}
		}()
		for i := int(next.Add(1)) - 1; i < len(items) && failure.Load() == nil; i = int(next.Add(1)) - 1 {
			results[i] = work(items[i])
		}
	}
	var others sync.WaitGroup
	for range min(len(items), Cores()) - 1 {
		others.Go(drain)
	}
	drain()
	if others.Wait(); failure.Load() != nil {
		panic(failure.Load())
	}
	return results
}
