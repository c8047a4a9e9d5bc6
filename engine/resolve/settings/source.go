package settings

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Bearing is one way in which source, rather than config, bears on what this
// package answers. A change has it if the two sides' digests differ.
type Bearing struct {
	// Shows is a quick test on a file's text. False means an empty digest.
	Shows func(file string, text []byte) bool
	// Digest ignores positions. It is nil where any edit counts.
	Digest func(*summary.File) string
	// OnAll is set if it can move the calls of other components than the file's.
	OnAll bool
}

// Bearings are the use of a framework, the serving of a proto service, and the
// wiring of an app host.
var Bearings = []Bearing{
	{Shows: showsFramework, Digest: func(file *summary.File) string { return wordsOf(usesIn("", file)) }},
	{Shows: showsServer, Digest: func(file *summary.File) string { return wordsOf(servedIn("", file)) }, OnAll: true},
	{Shows: showsWiring, OnAll: true},
}

func wordsOf(uses []use) string {
	words := make([]string, len(uses))
	for i, use := range uses {
		words[i] = use.word
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

func showsWiring(file string, text []byte) bool {
	return strings.HasSuffix(file, ".cs") && (isAppHost(file, text) || hasAny(text, "IResourceBuilder<", "IDistributedApplicationBuilder"))
}
