package report

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxListed keeps a cell well within the 32,767 characters that a spreadsheet allows.
const maxListed = 20

func listed(items []string, separator string) string {
	if len(items) > maxListed {
		items = append(items[:maxListed:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
	}
	return strings.Join(items, separator)
}

func by(verb string, logins ...string) string {
	if who := distinct(logins); who != "" {
		return verb + " by " + who
	}
	return ""
}

func people(parts ...string) string { return strings.Join(present(parts), "; ") }

func distinct(names []string) string {
	return strings.Join(slices.Compact(present(slices.Sorted(slices.Values(names)))), ", ")
}

func present(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

func capitalised(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] }

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") }
