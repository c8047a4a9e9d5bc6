package console

import (
	"slices"
	"strings"
)

// A tab is a page in the navigation.
type tab struct {
	folder, label string
	level         level
	// also is the folder of other pages that belong under it.
	also string
}

var groups = []struct {
	label string
	tabs  []tab
}{
	{"Overview", []tab{{"overview", "Overview", members, ""}}},
	{"Changes", []tab{{"changes", "Changes", members, "commits"}, {"findings", "Findings", members, ""}, {"verdicts", "Verdicts", members, ""}}},
	{"Repositories", []tab{{"estate", "Repositories", members, ""}, {"standing", "Violations", members, ""}}},
	{"Agents", []tab{{"trust", "Trust", members, "claims"}, {"attestations", "Reported verdicts", members, ""}, {"keys", "Keys", admins, ""}}},
	{"Audit", []tab{{"report", "Report", admins, ""}, {"controls", "Controls", admins, ""}, {"events", "Events", members, ""}, {"chain", "Chain", admins, ""}}},
}

// A link is an entry of the navigation, or one of a row of tabs.
type link struct {
	Label, URL string
	Current    bool
	// Count is shown beside the label, unless it is empty.
	Count string
}

// A navigation is the groups that the viewer may open, and the tabs of the current one.
type navigation struct{ Groups, Tabs []link }

// Navigation is empty outside a tenant.
func (r *request) Navigation() (n navigation) {
	if r.Tenant == "" {
		return n
	}
	folder, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	for _, group := range groups {
		var tabs []link
		for _, t := range group.tabs {
			if t.level == members || r.Admin {
				tabs = append(tabs, link{Label: t.label, URL: r.Path(t.folder), Current: folder == t.folder || folder == t.also})
			}
		}
		isCurrent := slices.ContainsFunc(tabs, func(l link) bool { return l.Current })
		n.Groups = append(n.Groups, link{Label: group.label, URL: tabs[0].URL, Current: isCurrent})
		if isCurrent && len(tabs) > 1 {
			n.Tabs = tabs
		}
	}
	return n
}
