package setup

import "github.com/plumbgate/plumbgate/app/server/forge"

type appManifest struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	Hook struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
	RedirectURL  string            `json:"redirect_url"`
	CallbackURLs []string          `json:"callback_urls"`
	Public       bool              `json:"public"`
	Permissions  map[string]string `json:"default_permissions"`
	Events       []string          `json:"default_events"`
}

// newManifest asks for the least that will do. The App can write no code.
func newManifest(publicURL string, public bool) appManifest {
	m := appManifest{
		Name: "plumbgate", URL: publicURL, Public: public,
		RedirectURL: publicURL + "/setup/done", CallbackURLs: []string{publicURL + forge.CallbackPath},
		Permissions: map[string]string{
			"checks":        "write",
			"contents":      "read",
			"issues":        "read", // for comments that accept
			"members":       "read", // for teams among the approvers
			"merge_queues":  "read",
			"metadata":      "read",
			"pull_requests": "write",
			"statuses":      "write", // or a ruleset does not offer the App as a check's source
		},
		// Every App gets the installation events.
		Events: []string{"check_run", "check_suite", "issue_comment", "merge_group", "pull_request", "pull_request_review", "push", "repository"},
	}
	m.Hook.URL = publicURL + "/webhook"
	return m
}
