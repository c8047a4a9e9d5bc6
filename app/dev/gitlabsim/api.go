package gitlabsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/dev/mishap"
)

const apiPrefix = "/api/v4"

// A Call is one request to the API or to git.
type Call struct {
	Method, Path string
	// Route is the path's template, or "git".
	Route  string
	Status int
}

// Calls returns the requests answered so far, oldest first.
func (s *Sim) Calls() []Call {
	defer s.act()()
	return slices.Clone(s.calls)
}

// ResetCalls forgets the requests answered so far.
func (s *Sim) ResetCalls() {
	defer s.act()()
	s.calls = nil
}

// A request is one call, with what its path names.
type request struct {
	*http.Request
	header  http.Header
	sim     *Sim
	token   *token
	body    object
	group   *Group
	project *Project
	mr      *MergeRequest
}

type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }

func refusal(status int, message string) reply {
	return reply{status, object{"message": strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status), " ", message))}}
}

var notFound = refusal(http.StatusNotFound, "")

func (s *Sim) apiHandler() http.Handler {
	mux := http.NewServeMux()
	for _, rt := range routes() {
		method, template, _ := strings.Cut(rt.pattern, " ")
		mux.HandleFunc(method+" "+apiPrefix+template, func(w http.ResponseWriter, r *http.Request) {
			c := &request{Request: r, header: w.Header(), sim: s}
			_ = json.NewDecoder(r.Body).Decode(&c.body) // a handler refuses a missing field
			fault := s.Strike(r, template)
			s.mu.Lock()
			answer := c.suffer(fault, rt)
			s.calls = append(s.calls, Call{Method: r.Method, Path: r.URL.Path, Route: template, Status: answer.status})
			// GitLab sends webhooks from a queue, so the caller does not wait for them.
			if raised := s.unlock(); len(raised) > 0 {
				s.background.Add(1)
				go func() {
					defer s.background.Add(-1)
					s.Send(raised...)
				}()
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(answer.status)
			_ = json.NewEncoder(w).Encode(answer.body) // the client may have gone
		})
	}
	return mux
}

func (c *request) suffer(fault mishap.Fault, rt route) reply {
	if fault.Status == 0 {
		return c.answer(rt)
	}
	if fault.Done {
		c.answer(rt)
	}
	if fault.RetryAfter > 0 {
		c.header.Set("Retry-After", strconv.Itoa(int(fault.RetryAfter.Seconds())))
	}
	return refusal(fault.Status, fault.Message)
}

func (c *request) answer(rt route) reply {
	s, writes := c.sim, c.Method != http.MethodGet && c.Method != http.MethodHead
	switch c.token = s.liveToken(c.Request); {
	case c.token == nil:
		return refusal(http.StatusUnauthorized, "")
	case !c.token.has("api", "read_api"), writes && !c.token.has("api"):
		return reply{http.StatusForbidden, object{"error": "insufficient_scope"}}
	case !s.spend("requests", c.token.user.ID, s.options.RequestLimit):
		return c.tooMany()
	}
	role, refused := c.locate(writes)
	switch {
	case refused != nil:
		return *refused
	case s.options.Tier < rt.tier && rt.tier == Ultimate:
		return refusal(http.StatusUnauthorized, "")
	case s.options.Tier < rt.tier && (!s.options.Hosted || c.group == nil):
		return notFound
	case role < rt.role, writes && c.project != nil && c.project.settings.Archived:
		return refusal(http.StatusForbidden, "")
	}
	return rt.handle(c)
}

func (c *request) tooMany() reply {
	c.header.Set("Retry-After", strconv.Itoa(60-c.sim.now().Second()))
	return refusal(http.StatusTooManyRequests, "")
}

// locate finds what the path names, and the caller's role there. What they may not see does not exist.
func (c *request) locate(writes bool) (role Role, refused *reply) {
	s, user := c.sim, c.token.user
	if name := c.PathValue("group"); name != "" {
		c.group = find(s.groups, func(g *Group) bool { return names(name, g.ID, g.Path) })
		if c.group == nil || !c.group.shows(user) {
			return NoAccess, &notFound
		}
		return c.group.role(user), nil
	}
	name := c.PathValue("project")
	if name == "" {
		return NoAccess, nil
	}
	c.project = find(s.projects, func(p *Project) bool { return names(name, p.ID, p.path()) })
	if c.project == nil {
		return NoAccess, new(c.redirect(name, writes))
	}
	if role = c.project.reach(user); role == NoAccess {
		return role, &notFound
	}
	if iid := c.PathValue("iid"); iid != "" {
		if c.mr = find(c.project.requests, func(m *MergeRequest) bool { return strconv.Itoa(m.IID) == iid }); c.mr == nil {
			return role, &notFound
		}
	}
	return role, nil
}

// reach is someone's role, where anyone reads a public project as a reporter does.
func (p *Project) reach(u *User) Role {
	if p.settings.Public {
		return max(p.role(u), Reporter)
	}
	return p.role(u)
}

func names(name string, id int64, path string) bool {
	return name == strconv.FormatInt(id, 10) || strings.EqualFold(name, path)
}

// redirect answers for a project's former path.
func (c *request) redirect(name string, writes bool) reply {
	moved := find(c.sim.projects, func(p *Project) bool { return slices.Contains(p.formerPaths, name) })
	switch {
	case moved == nil:
		return notFound
	case writes:
		return refusal(http.StatusMethodNotAllowed, "Non GET methods are not allowed for moved projects")
	}
	to := *c.URL
	to.Path, to.RawPath = strings.Replace(to.Path, name, fmt.Sprint(moved.ID), 1), ""
	c.header.Set("Location", to.String())
	return refusal(http.StatusMovedPermanently, "")
}

// text is a parameter of the body or of the query.
func (c *request) text(name string) string {
	value, _ := c.body[name].(string)
	return cmp.Or(value, c.URL.Query().Get(name))
}

func (c *request) number(name string) int64 {
	if value, found := c.body[name].(float64); found {
		return int64(value)
	}
	value, _ := strconv.ParseInt(cmp.Or(c.PathValue(name), c.text(name)), 10, 64)
	return value
}

// wants reports whether a filter is absent, or has this value.
func (c *request) wants(filter, value string) bool {
	return c.text(filter) == "" || c.text(filter) == value
}

// page gives 20 items, or up to 100, and leaves the totals out as GitLab.com may.
func page[T any](c *request, items []T, wire func(T) object) reply {
	size, number := min(int(cmp.Or(c.number("per_page"), 20)), 100), int(max(c.number("page"), 1))
	start, end := min((number-1)*size, len(items)), min(number*size, len(items))
	if end < len(items) {
		next, query := *c.URL, c.URL.Query()
		query.Set("page", strconv.Itoa(number+1))
		next.RawQuery = query.Encode()
		c.header.Set("Link", fmt.Sprintf(`<%s%s>; rel="next"`, c.sim.URL, next.String()))
	}
	return ok(wireAll(items[start:end], wire))
}
