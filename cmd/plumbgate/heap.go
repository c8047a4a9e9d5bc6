package main

import (
	"runtime"
	"runtime/debug"
)

// prepareHeap suits the heap to a short run that allocates fast. It lets the heap grow
// to 120 MB, which most runs never reach. After the first collection the usual pace applies.
func prepareHeap() {
	usual := debug.SetGCPercent(-1)
	preferHugePages()
	debug.SetGCPercent(3000)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
