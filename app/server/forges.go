package server

import (
	"net/http"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/forge/github"
	"github.com/plumbgate/plumbgate/app/server/forge/gitlab"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/app/server/webhook"
)

// connectForges returns the adapter of each forge that is set up.
func (s *Server) connectForges(credentials settings.Credentials) (forges forge.Set, err error) {
	if credentials.AppID != 0 {
		app, err := github.New(github.Config{
			Host: s.host, ID: credentials.AppID, PrivateKey: string(credentials.PrivateKey), WebhookSecret: string(credentials.WebhookSecret),
			ClientID: credentials.ClientID, ClientSecret: string(credentials.ClientSecret), Accounts: s.Settings.Accounts,
		}, s.metrics)
		if err != nil {
			return nil, err
		}
		forges = append(forges, app)
	}
	if s.Settings.GitLab.IsSet() {
		lab, err := gitlab.New(s.Settings.GitLab, s.publicURL, s.metrics, s.Log)
		if err != nil {
			return nil, err
		}
		forges = append(forges, lab)
	}
	return forges, nil
}

func routeWebhooks(mux *http.ServeMux, hooks *webhook.Receiver, forges forge.Set) {
	for _, f := range forges {
		if _, isGitLab := f.(*gitlab.GitLab); isGitLab {
			mux.Handle("POST "+gitlab.WebhookPath, hooks.Endpoint(f, http.StatusOK))
		} else {
			mux.Handle("POST /webhook", hooks.Endpoint(f, http.StatusAccepted))
		}
	}
}
