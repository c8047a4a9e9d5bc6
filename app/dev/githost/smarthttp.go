package githost

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
)

// ServeFetch answers either request of a fetch, as gitprotocol-http(5)
// describes. The caller has decided that the sender may read the repository.
func (repo *Repo[P]) ServeFetch(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && r.URL.Query().Get("service") != "git-upload-pack" {
		http.Error(w, "nobody can push here", http.StatusForbidden)
		return
	}
	if r.Method == http.MethodGet {
		advertise(w, r, repo.store.dir)
		return
	}
	wants, err := readGitRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
	cmd := uploadPack(r, repo.store.dir)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(wants), w
	_ = cmd.Run() // git tells the client itself what went wrong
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
