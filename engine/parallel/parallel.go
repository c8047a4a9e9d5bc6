// Package parallel spreads independent work over all cores.
package parallel

import (
	"runtime"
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

// Map returns what work makes of each item, in the order of the items.
func Map[Item, Result any](items []Item, work func(Item) Result) []Result {
	results := make([]Result, len(items))
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
			results[i] = work(items[i])
		}
	}
	var others sync.WaitGroup
	for range min(len(items), Cores()) - 1 {
		others.Go(drain)
	}
	drain()
	others.Wait()
	return results
}
