package setup

// CallbackPath is where GitHub returns someone who has signed in.
const CallbackPath = "/auth/callback"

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
		RedirectURL: publicURL + "/setup/done", CallbackURLs: []string{publicURL + CallbackPath},
		Permissions: map[string]string{
			"checks":        "write",
			"contents":      "read",
			"members":       "read", // for teams among the approvers
			"merge_queues":  "read",
			"metadata":      "read",
			"pull_requests": "write",
			"statuses":      "write", // or a ruleset does not offer the App as a check's source
		},
		// Every App gets the installation events.
		Events: []string{"check_run", "check_suite", "merge_group", "pull_request", "pull_request_review", "push", "repository"},
	}
	m.Hook.URL = publicURL + "/webhook"
	return m
}
