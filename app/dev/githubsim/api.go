package githubsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

const apiPrefix = "/api/v3"

// A request is one API call. Its handler runs under the simulator's lock.
type request struct {
	*http.Request
	sim    *Sim
	header http.Header // of the reply
	body   []byte
	token  *token
	// repo and pull are those that the path names.
	repo *Repo
	pull *Pull
}

type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }
func notFound() reply        { return refusal(http.StatusNotFound, "Not Found") }

func refusal(status int, message string) reply {
	return reply{status, object{"message": message, "documentation_url": "https://docs.github.com/rest", "status": strconv.Itoa(status)}}
}

// invalid is the 422 of a request that breaks a documented limit.
func invalid(problem string) reply {
	return refusal(http.StatusUnprocessableEntity, "Invalid request.\n\n"+problem)
}

func (s *Sim) apiHandler() http.Handler {
	mux := http.NewServeMux()
	for _, rt := range routes() {
		mux.HandleFunc(rt.pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, rt) })
	}
	mux.HandleFunc("/repositories/{id}", func(w http.ResponseWriter, r *http.Request) { s.serveByID(w, r, mux) })
	mux.HandleFunc("/repositories/{id}/", func(w http.ResponseWriter, r *http.Request) { s.serveByID(w, r, mux) })
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.serve(w, r, route{pattern: r.Method + " ", handle: func(*request) reply { return notFound() }})
	})
	return http.StripPrefix(apiPrefix, mux)
}

// serveByID answers /repositories/{id}/..., where former names redirect to.
func (s *Sim) serveByID(w http.ResponseWriter, r *http.Request, mux *http.ServeMux) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	name := "-/-"
	s.mu.Lock()
	if repo := s.repos[id]; repo != nil {
		name = repo.fullName()
	}
	s.mu.Unlock()
	r.URL.Path, r.URL.RawPath = "/repos/"+name+strings.TrimPrefix(r.URL.Path, "/repositories/"+r.PathValue("id")), ""
	mux.ServeHTTP(w, r)
}

func (s *Sim) serve(w http.ResponseWriter, r *http.Request, rt route) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	c := &request{Request: r, sim: s, header: w.Header(), body: body}
	template := strings.ReplaceAll(strings.TrimPrefix(rt.pattern, r.Method+" "), "...", "")
	answer := s.answer(c, rt, template, s.Strike(r, template))
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(answer.status)
	if answer.body != nil {
		_ = json.NewEncoder(w).Encode(answer.body) // fails only if the client has gone
	}
}

func (s *Sim) answer(c *request, rt route, template string, fault Fault) (answer reply) {
	defer s.act()()
	if fault.Status == 0 || fault.Done {
		answer = c.run(rt)
	}
	if fault.Status != 0 {
		answer = faultReply(fault, c.header)
	}
	call := Call{Method: c.Method, Path: c.URL.Path, Route: template, Status: answer.status}
	if t := s.tokens[credential(c.Request)]; t != nil && t.installation != nil {
		call.Installation = t.installation.ID
	}
	s.calls = append(s.calls, call)
	return answer
}

func (c *request) run(rt route) reply {
	for _, step := range []func(route) *reply{c.authenticate, c.findRepo, c.authorize, c.findPull} {
		if refused := step(rt); refused != nil {
			return *refused
		}
	}
	return rt.handle(c)
}

func (c *request) findRepo(route) (refused *reply) {
	owner, name := c.PathValue("owner"), c.PathValue("repo")
	if owner == "" {
		return nil
	}
	c.repo = c.sim.repo(owner, name)
	if c.repo == nil || !c.token.sees(c.repo) {
		return new(notFound())
	}
	if strings.EqualFold(c.repo.fullName(), owner+"/"+name) {
		return nil
	}
	rest := strings.TrimPrefix(c.URL.RequestURI(), "/repos/"+owner+"/"+name)
	c.header.Set("Location", fmt.Sprint(c.sim.URL, apiPrefix, "/repositories/", c.repo.ID, rest))
	if c.Method == http.MethodGet {
		return new(refusal(http.StatusMovedPermanently, "Moved Permanently"))
	}
	return new(refusal(http.StatusTemporaryRedirect, "Moved Permanently"))
}

func (c *request) findPull(route) (refused *reply) {
	text := cmp.Or(c.PathValue("pull_number"), c.PathValue("issue_number"))
	if text == "" {
		return nil
	}
	if c.pull = c.repo.pull(text); c.pull == nil {
		return new(notFound())
	}
	return nil
}

// pull finds a pull request by the number in a path, or returns nil.
func (r *Repo) pull(number string) *Pull {
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(r.pulls) {
		return nil
	}
	return r.pulls[n-1]
}

// id returns a number in the path. What is no number is zero, which nothing has.
func (c *request) id(name string) int64 {
	id, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return id
}

func (c *request) query(name string) string { return c.URL.Query().Get(name) }

func (c *request) decode(into any) (refused *reply) {
	if len(c.body) > 0 && json.Unmarshal(c.body, into) != nil {
		return new(refusal(http.StatusBadRequest, "Problems parsing JSON"))
	}
	return nil
}
