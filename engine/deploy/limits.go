package deploy

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// The limits on one value. Past them it has a hole, and see [program.pastLimits].
const (
	maxSteps        = 5000
	maxAlternatives = 256
	maxText         = 8 << 10
)

// The limits on one program.
const (
	maxReceived = 200_000
	// referenceCost is how many settings one counts for that refers to others.
	referenceCost = 40
	// maxStepsInAll bounds the work on all its values together.
	maxStepsInAll = 500_000
	// maxKey is longer than any key that code asks for.
	maxKey = 512
	// maxBases bounds a chain of workloads that extend one another.
	maxBases = 8
)

// afford counts the settings whose cost multiplies: those that inputs bring, and
// references. It reports whether they are within the limit.
func (p *program) afford(count int, at fact.Step) bool {
	if p.received += count; p.received > maxReceived {
		p.cutOff(at, fmt.Sprintf("brings more than the limit of %d settings", maxReceived))
	}
	return p.received <= maxReceived
}

// cutOff notes the first place where some of the program's settings were left unread.
func (p *program) cutOff(at fact.Step, why string) {
	if at.Note = why; p.cut == nil {
		p.cut = &at
	}
}

// pastLimits is a call that cannot be resolved, if anything that is set for the
// program was cut off. Nothing is known of that part, so the call's shape is a
// digest of all the files that it may come from: any edit of them asks for review.
func (p *program) pastLimits() []Connection {
	at, isCut := p.firstCut()
	if !isCut {
		return nil
	}
	digest := xxhash.New()
	for _, file := range p.inputFiles() {
		_, _ = digest.Write(bytes.ReplaceAll(p.r.Text(file), []byte("\r\n"), []byte("\n"))) // a hash takes all that it is given
	}
	c := connection(Setting{"//" + address.Hole, []fact.Step{at}}, fact.Socket, fmt.Sprintf("past a limit %x", digest.Sum64()))
	// It has a place of its own, so that neither a call on the same line nor its own earlier form stands for it.
	c.Site = fact.Site{Path: at.Path, Symbol: c.Shape}
	return []Connection{c}
}

func (p *program) firstCut() (at fact.Step, found bool) {
	if p.cut != nil {
		return *p.cut, true
	}
	steps := 0
	check := func(v summary.Value, symbols resolveFunc, where fact.Step) {
		if found || v.Kind == summary.Literal {
			return
		}
		q := p.query()
		q.values(&entry{value: v, symbols: symbols, trace: []fact.Step{where}})
		if steps += q.steps; q.isCut || steps > maxStepsInAll {
			at, found = fact.Step{Site: where.Site, Note: "has a value past the limits on its size"}, true
		}
	}
	for _, key := range p.keys {
		for _, e := range p.entries[key] {
			check(e.value, e.symbols, e.trace[0])
		}
	}
	for _, r := range p.routes {
		check(r.Target, r.symbols, step(r.file, r.Span, ""))
		for _, server := range p.upstreams[upstreamName(plain(r.Target, r.symbols))] {
			check(server.Value, r.symbols, step(server.file, server.Span, ""))
		}
	}
	for _, c := range p.commands {
		for _, word := range c.words {
			check(word.Value, c.symbols, step(c.file, word.Span, ""))
		}
	}
	return at, found
}

// inputFiles are all that the program's settings may come from.
func (p *program) inputFiles() []string {
	files := slices.Concat(sortedKeys(p.loaded), p.envFiles)
	for _, w := range p.workloads {
		files = slices.Concat(files, []string{w.file}, w.unit.files)
	}
	for _, u := range p.bundling {
		files = append(files, u.files...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}
