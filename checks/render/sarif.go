package render

import (
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/rules"
)

// The part of SARIF 2.1.0 that a verdict needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Results    []sarifResult `json:"results"`
		Properties struct {
			Decision fact.Decision `json:"decision"`
			Mode     fact.Mode     `json:"mode"`
		} `json:"properties"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		Help             sarifText `json:"help"`
	}
	sarifResult struct {
		RuleID              string            `json:"ruleId"`
		RuleIndex           int               `json:"ruleIndex"`
		Level               string            `json:"level"`
		Message             sarifText         `json:"message"`
		Locations           []sarifLocation   `json:"locations"`
		RelatedLocations    []sarifLocation   `json:"relatedLocations,omitempty"`
		PartialFingerprints map[string]string `json:"partialFingerprints"`
		Properties          sarifProperties   `json:"properties"`
	}
	sarifProperties struct {
		Severity     fact.Severity `json:"severity"`
		Node         string        `json:"node_id,omitempty"`
		Relationship string        `json:"relationship_id,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		ID               int `json:"id,omitempty"`
		PhysicalLocation struct {
			ArtifactLocation struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifRegion struct {
		StartLine int       `json:"startLine"`
		EndLine   int       `json:"endLine,omitempty"`
		Snippet   sarifText `json:"snippet,omitzero"`
	}
)

// SARIF writes the verdict as a SARIF 2.1.0 log. An error is the level "error",
// a review "warning" and a warning "note". A waived finding is left out, since
// code scanning ignores suppressions and would raise an alert for it.
func SARIF(w io.Writer, v fact.Verdict) error {
	run := sarifRun{Results: []sarifResult{}}
	run.Properties.Decision, run.Properties.Mode = v.Decision, v.Mode
	described := []sarifRule{}
	for _, f := range v.Findings {
		if f.Waiver != nil {
			continue
		}
		rule := newRule(f.RuleID)
		if !slices.Contains(described, rule) {
			described = append(described, rule)
		}
		run.Results = append(run.Results, newResult(f, slices.Index(described, rule)))
	}
	run.Tool.Driver = sarifDriver{Name: "plumbgate", Version: v.Engine, Rules: described}
	return writeJSON(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

// newRule describes a rule. Code scanning takes the description for the title of each alert.
func newRule(id string) sarifRule {
	if rule := rules.Lookup(id); rule != nil {
		return sarifRule{id, sarifText{"The change " + rule.Title}, sarifText{rule.Doc + "\n\n" + rule.Fix}}
	}
	return sarifRule{id, sarifMessage("The change breaks the control " + id), sarifText{"The control's config, in the architecture, states the constraint."}}
}

func newResult(f fact.Finding, ruleIndex int) sarifResult {
	result := sarifResult{
		RuleID: f.RuleID, RuleIndex: ruleIndex, Level: sarifLevel(f.Severity),
		Message:             sarifMessage(strings.TrimSpace(f.Summary + "\n\n" + f.FixGuidance)),
		Locations:           []sarifLocation{newLocation(fact.Site{Path: f.Path, Line: f.Line, EndLine: f.EndLine, Excerpt: f.EvidenceExcerpt})},
		PartialFingerprints: map[string]string{"plumbgate/v1": f.Fingerprint},
		Properties:          sarifProperties{f.Severity, f.NodeID, f.RelationshipID},
	}
	for i, step := range f.Trace {
		if step.Repo == "" {
			location := newLocation(step.Site)
			location.ID, location.Message = i+1, sarifMessage(step.Note)
			result.RelatedLocations = append(result.RelatedLocations, location)
		}
	}
	return result
}

// sarifMessage breaks up "](", which in a SARIF message makes a link (section 3.11.6).
func sarifMessage(text string) sarifText {
	return sarifText{strings.ReplaceAll(text, "](", "] (")}
}

func newLocation(site fact.Site) (l sarifLocation) {
	l.PhysicalLocation.ArtifactLocation.URI = (&url.URL{Path: site.Path}).String()
	l.PhysicalLocation.Region = sarifRegion{StartLine: max(site.Line, 1), EndLine: site.EndLine, Snippet: sarifText{string(site.Excerpt)}}
	return l
}

func sarifLevel(severity fact.Severity) string {
	switch severity {
	case fact.Error:
		return "error"
	case fact.Review:
		return "warning"
	}
	return "note"
}
