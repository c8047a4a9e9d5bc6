// Package scrub masks secrets a second time, with the betterleaks scanner,
// before anything is stored, posted or sent to a model. The scanner is too slow
// to start for the client, and knows hundreds of formats that Observe does not.
package scrub

import (
	"fmt"
	"strings"
	"sync"

	"github.com/betterleaks/betterleaks/detect"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

const mask = "****"

// A Scrubber masks secrets. It never calls out to test one. It is safe for concurrent use.
type Scrubber struct {
	detector *detect.Detector
}

// New returns the process's scrubber. The first call loads the scanner's built-in rules.
func New() (*Scrubber, error) { return shared() }

var shared = sync.OnceValues(func() (*Scrubber, error) {
	detector, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		return nil, fmt.Errorf("load the secret scanner: %w", err)
	}
	detector.IgnoreGitleaksAllow = true // no comment in a change exempts it
	return &Scrubber{detector: detector}, nil
})

// Text masks every secret in text.
func (s *Scrubber) Text(text string) string {
	for _, leak := range s.detector.DetectString(text) {
		if leak.Secret != "" {
			text = strings.ReplaceAll(text, leak.Secret, mask)
		}
	}
	return text
}

// Evidence masks the excerpts of a snapshot and of its verdict alike, so that
// the one still replays to the other.
func (s *Scrubber) Evidence(snapshot *fact.Snapshot, verdict fact.Verdict) (*fact.Snapshot, fact.Verdict) {
	masked := map[fact.Excerpt]fact.Excerpt{}
	excerpt := func(text fact.Excerpt) fact.Excerpt {
		if _, seen := masked[text]; !seen {
			masked[text] = fact.Excerpt(s.Text(string(text)))
		}
		return masked[text]
	}
	return snapshot.MapExcerpts(excerpt), verdict.MapExcerpts(excerpt)
}

// Describe makes a failure one masked line that can be stored and shown.
func (s *Scrubber) Describe(failure error) string {
	firstLine, _, _ := strings.Cut(failure.Error(), "\n")
	return fmt.Sprintf("%.1000s", render.Visible(s.Text(firstLine)))
}
