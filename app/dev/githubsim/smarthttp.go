package githubsim

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// serveGit answers fetches, as gitprotocol-http(5) describes. Nobody can push:
// people do that through [Repo.Push].
func (s *Sim) serveGit(w http.ResponseWriter, r *http.Request) {
	dir, status := s.admitGit(r, s.strike(r, "git"))
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
	}
	if status != http.StatusOK {
		http.Error(w, http.StatusText(status), status)
		return
	}
	if r.Method == http.MethodGet {
		advertise(w, r, dir)
		return
	}
	wants, err := readGitRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
	cmd := uploadPack(r, dir)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(wants), w
	_ = cmd.Run() // git tells the client itself what went wrong
}

func (s *Sim) admitGit(r *http.Request, fault Fault) (dir string, status int) {
	defer s.act()()
	repo, t := s.repo(r.PathValue("owner"), strings.TrimSuffix(r.PathValue("repo"), ".git")), s.liveToken(r)
	call := Call{Method: r.Method, Path: r.URL.Path, Route: "git"}
	if t != nil && t.installation != nil {
		call.Installation = t.installation.ID
	}
	anonymous := credential(r) == "" && repo != nil && repo.public
	switch {
	case fault.Status != 0:
		call.Status = fault.Status
	case t == nil && !anonymous:
		call.Status = http.StatusUnauthorized
	case repo == nil || t != nil && !t.sees(repo):
		call.Status = http.StatusNotFound
	case t != nil && (!t.permissions.allow("contents", "read") || t.installation != nil && t.installation.suspended),
		r.Method == http.MethodGet && r.URL.Query().Get("service") != "git-upload-pack":
		call.Status = http.StatusForbidden
	default:
		call.Status, dir = http.StatusOK, repo.store.dir
	}
	s.calls = append(s.calls, call)
	return dir, call.Status
}

// In version 2 of the protocol the greeting lists only capabilities, the same
// for every repository, so it is worth a process only once.
var greeting struct {
	sync.Mutex
	text []byte
}

func advertise(w http.ResponseWriter, r *http.Request, dir string) {
	w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
	cmd := uploadPack(r, dir, "--advertise-refs")
	if r.Header.Get("Git-Protocol") != "version=2" {
		_, _ = io.WriteString(w, "001e# service=git-upload-pack\n0000")
		cmd.Stdout = w
		_ = cmd.Run() // git tells the client itself what went wrong
		return
	}
	greeting.Lock()
	defer greeting.Unlock()
	if greeting.text == nil {
		text, err := cmd.Output()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		greeting.text = text
	}
	_, _ = w.Write(greeting.text)
}

func readGitRequest(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	body, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(body)
}

func uploadPack(r *http.Request, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "git", append(append([]string{"upload-pack", "--stateless-rpc"}, args...), dir)...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_PROTOCOL=" + r.Header.Get("Git-Protocol"),
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	}
	return cmd
}
