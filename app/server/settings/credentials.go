package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
)

// A Secret is text that shows as asterisks when it is printed or logged.
type Secret string

const hidden = "****"

func (Secret) String() string { return hidden }

// LogValue implements [slog.LogValuer].
func (Secret) LogValue() slog.Value { return slog.StringValue(hidden) }

// Credentials identify the server as a GitHub App. Their JSON is a stored format.
type Credentials struct {
	Format        int    `json:"format"`
	AppID         int64  `json:"app_id"`
	PrivateKey    Secret `json:"private_key"`
	WebhookSecret Secret `json:"webhook_secret"`
	// ClientID and ClientSecret sign people in. Verdicts do not need them.
	ClientID     string `json:"client_id"`
	ClientSecret Secret `json:"client_secret"`
}

// ErrNoApp means that no App is configured and none has been set up.
var ErrNoApp = errors.New("no GitHub App is set up")

const (
	credentialsFile   = "github-app.json"
	credentialsFormat = 1
)

// AfterApply is how kong has the secret settings read from the environment.
func (s *Settings) AfterApply() error {
	s.WebhookSecret = Secret(os.Getenv("PLUMBGATE_WEBHOOK_SECRET"))
	s.ClientSecret = Secret(os.Getenv("PLUMBGATE_CLIENT_SECRET"))
	return errors.Join(s.GitLab.Load(), s.Feed.Load(), s.Storage.AfterApply())
}

// Credentials are those that the settings name, or else those that set-up left
// in the data folder.
func (s *Settings) Credentials() (Credentials, error) {
	if s.AppID == 0 && s.AppKeyFile == "" && s.WebhookSecret == "" {
		return loadCredentials(filepath.Join(s.DataDir, credentialsFile))
	}
	if s.AppID == 0 || s.AppKeyFile == "" || s.WebhookSecret == "" {
		return Credentials{}, errors.New("set all of PLUMBGATE_APP_ID, PLUMBGATE_APP_KEY_FILE and PLUMBGATE_WEBHOOK_SECRET, or none of them")
	}
	key, err := os.ReadFile(s.AppKeyFile)
	if err != nil {
		return Credentials{}, fmt.Errorf("PLUMBGATE_APP_KEY_FILE: %w", err)
	}
	return Credentials{
		AppID: s.AppID, PrivateKey: Secret(key), WebhookSecret: s.WebhookSecret,
		ClientID: s.ClientID, ClientSecret: s.ClientSecret,
	}, nil
}

func loadCredentials(path string) (Credentials, error) {
	var stored Credentials
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return stored, ErrNoApp
	} else if err != nil {
		return stored, err
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return stored, fmt.Errorf("%s: %w", path, err)
	}
	if stored.Format != credentialsFormat || stored.WebhookSecret == "" {
		return stored, fmt.Errorf("%s is not a complete credentials file of format %d", path, credentialsFormat)
	}
	return stored, nil
}

// Save stores the credentials in the data folder, for its owner's eyes only.
// GitHub shows them once, so they are on the disk when it returns.
func (c Credentials) Save(dataDir string) error {
	c.Format = credentialsFormat
	file, err := os.CreateTemp(dataDir, credentialsFile+".*")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(c), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dataDir, credentialsFile))
}
