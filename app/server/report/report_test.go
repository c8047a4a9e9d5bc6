package report

import (
	"slices"
	"testing"
)

func TestCellsStayText(t *testing.T) {
	for cell, want := range map[string]string{
		"":             "",
		"orders-db":    "orders-db",
		"=1+1":         "'=1+1",
		"+1":           "'+1",
		"-1":           "'-1",
		"@org/team":    "'@org/team",
		"＝1":           "'＝1",
		"\t=1":         "' =1",
		"\r=1":         `\r=1`,
		"1e10":         "'1e10",
		"a;=1":         "a;'=1",
		`a;"=1"`:       `a;'"=1"`,
		"by a; 2 more": "by a; 2 more",
		"a\n=1":        "a =1",
	} {
		if got := asText(cell); got != want {
			t.Errorf("%q became %q, want %q", cell, got, want)
		}
	}
}

func TestNoViewHidesTheGaps(t *testing.T) {
	for _, view := range Views() {
		if view.clausesOf(Section{Topic: Incomplete}, Line{}) == nil {
			t.Errorf("%s leaves out where the evidence is incomplete", view.Name)
		}
	}
}

func TestTheDefaultViewHasEverySectionOnce(t *testing.T) {
	var ids []string
	for _, section := range Sections() {
		if len(Views()[0].clausesOf(section, Line{})) != 1 || slices.Contains(ids, section.ID) {
			t.Errorf("%s is missing or repeated", section.ID)
		}
		ids = append(ids, section.ID)
	}
}
