package judgetest

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
)

// Policy returns the policy that the project's own cases share.
func Policy(t testing.TB) gittest.Files {
	return gittest.Read(t, filepath.Join(Root(t), "testdata", "cases", "policy"))
}

// Connecting returns the functions that open a connection, from one table of the
// catalog. It maps each dotted name to the arguments that the table says hold an address,
// or to "key" if it takes the name of a setting instead.
func Connecting(t testing.TB, table string) map[string][]string {
	text, err := os.ReadFile(filepath.Join(Root(t), "engine", "catalog", "tables", table+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	plain := strings.NewReplacer("^", "", "**.", "", "*", "A")
	isFunction := regexp.MustCompile(`^\w+(\.\w+)*$`)
	functions := map[string][]string{}
	for _, row := range regexp.MustCompile(`(?m)^(?:http|grpc|socket|database|cache|broker) +(\S+)(?:.* at=(\S+)|.* (key)=)?`).FindAllStringSubmatch(string(text), -1) {
		for _, pattern := range expandBraces(row[1]) {
			if name := plain.Replace(pattern); isFunction.MatchString(name) {
				functions[name] = append(functions[name], strings.Split(cmp.Or(row[2], row[3], "0"), ",")...)
			}
		}
	}
	return functions
}

// expandBraces turns a.{b,c} into a.b and a.c.
func expandBraces(pattern string) (all []string) {
	end := strings.IndexByte(pattern, '}')
	if end < 0 {
		return []string{pattern}
	}
	start := strings.LastIndexByte(pattern[:end], '{')
	for choice := range strings.SplitSeq(pattern[start+1:end], ",") {
		all = append(all, expandBraces(pattern[:start]+choice+pattern[end+1:])...)
	}
	return all
}
