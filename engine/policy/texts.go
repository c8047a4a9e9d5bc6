package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// union is sorted and free of repeats.
func union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// without is what one sorted list has and another lacks.
func without(list, other []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(value string) bool {
		_, found := slices.BinarySearch(other, value)
		return found
	})
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// listed joins values for a message.
func listed(values []string) string {
	const most = 30
	if len(values) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(values[:most], ", "), len(values)-most)
	}
	return strings.Join(values, ", ")
}

// when is the text if the condition holds, and otherwise empty.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
