package history

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/settings"
)

// A pastServer is the real server, run in this process so that its clock can be set back.
type pastServer struct {
	*server.Parts
	forge  anyforge.Forge
	url    string
	behind atomic.Int64
}

func (p *pastServer) now() time.Time { return time.Now().Add(-time.Duration(p.behind.Load())) }

func (p *pastServer) setClock(to time.Time) { p.behind.Store(int64(time.Until(to).Abs())) }

// serve runs the server for as long as play does.
func (p *pastServer) serve(ctx context.Context, env []string, log io.Writer, play func(context.Context) error) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ready, ended := make(chan *server.Parts, 1), make(chan error, 1)
	s := &server.Server{
		Settings: settingsOf(env), Log: slog.New(slog.NewJSONHandler(log, nil)), Now: p.now, LedgerClock: p.now,
		OnReady: func(parts *server.Parts) { ready <- parts },
	}
	go func() {
		ended <- s.Run(ctx, listener)
		stop()
	}()
	select {
	case p.Parts = <-ready:
		p.url = "http://" + listener.Addr().String()
		p.forge.Route(p.url)
		err = play(ctx)
		p.forge.Route()
	case <-ctx.Done():
		err = ctx.Err()
	}
	stop()
	return errors.Join(err, <-ended)
}

// settingsOf reads a stage's environment. This process's own could name a real database.
func settingsOf(env []string) settings.Settings {
	values := map[string]string{"GITHUB_URL": "https://github.com"}
	for _, variable := range env {
		if setting, ok := strings.CutPrefix(variable, "PLUMBGATE_"); ok {
			name, value, _ := strings.Cut(setting, "=")
			values[name] = value
		}
	}
	secret := func(name string) settings.Secret { return settings.Secret(values[name]) }
	list := func(name string) []string { return strings.Fields(strings.ReplaceAll(values[name], ",", " ")) }
	app, _ := strconv.ParseInt(values["APP_ID"], 10, 64) // there is none on GitLab
	return settings.Settings{
		Storage:   settings.Storage{DataDir: values["DATA_DIR"], SigningKeyFile: values["SIGNING_KEY_FILE"]},
		GitHubURL: values["GITHUB_URL"], Accounts: list("GITHUB_ACCOUNTS"),
		AppID: app, AppKeyFile: values["APP_KEY_FILE"], WebhookSecret: secret("WEBHOOK_SECRET"),
		ClientID: values["CLIENT_ID"], ClientSecret: secret("CLIENT_SECRET"),
		GitLab: settings.GitLab{
			URL: values["GITLAB_URL"], Groups: list("GITLAB_GROUPS"),
			Token: secret("GITLAB_TOKEN"), WebhookSecret: secret("GITLAB_WEBHOOK_SECRET"),
			ClientID: values["GITLAB_CLIENT_ID"], ClientSecret: secret("GITLAB_CLIENT_SECRET"),
		},
		CacheMB: 1024, SweepInterval: time.Hour,
	}
}

// settle waits until the server has nothing left to do.
func (p *pastServer) settle(ctx context.Context) error {
	return anyforge.Await(ctx, func() bool {
		if p.Queue.IsWorking() || p.Queue.Flush(ctx) != nil {
			return false
		}
		p.forge.Quiesce()
		delivered := len(p.forge.Deliveries())
		var busy bool
		err := p.Inventory.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM river_job WHERE finalized_at IS NULL)`).Scan(&busy)
		p.forge.Quiesce() // the last job may have raised an event
		return err == nil && !busy && len(p.forge.Deliveries()) == delivered
	})
}
