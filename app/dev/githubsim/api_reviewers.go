package githubsim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// requestReviewers takes all of a request or none. Here every team of the owner has access.
func requestReviewers(c *request) reply {
	var ask struct {
		Reviewers []string `json:"reviewers"`
		Teams     []string `json:"team_reviewers"`
	}
	if refused := c.decode(&ask); refused != nil {
		return *refused
	}
	refusal := func(message string) reply {
		return reply{http.StatusUnprocessableEntity, object{"message": message, "documentation_url": "https://docs.github.com/rest/pulls/review-requests"}}
	}
	p := c.pull
	stranger := refusal("Reviews may only be requested from collaborators. One or more of the users or teams you specified is not a collaborator of the repository.")
	var people []*Account
	for _, login := range ask.Reviewers {
		switch person := c.sim.accounts[strings.ToLower(login)]; {
		case person == p.author:
			return refusal("Review cannot be requested from pull request author.")
		case person == nil || c.repo.role(person) < Read:
			return stranger
		default:
			people = append(people, person)
		}
	}
	if slices.ContainsFunc(ask.Teams, func(slug string) bool { return c.repo.owner.teams[slug] == nil }) {
		return stranger
	}
	for _, person := range people {
		if p.asked = append(p.asked, person.Login); !slices.Contains(p.requested, person) {
			p.requested = append(p.requested, person)
			p.announce("review_requested", c.sim.app.Bot, object{"requested_reviewer": person.wire()})
		}
	}
	for _, slug := range ask.Teams {
		p.asked = append(p.asked, fmt.Sprintf("%s/%s", c.repo.owner.Login, slug))
	}
	return reply{http.StatusCreated, p.wireListed()}
}

// Asked lists each login and "org/team" of which the App requested a review, as often as it did.
func (p *Pull) Asked() []string {
	defer p.Repo.sim.act()()
	return slices.Clone(p.asked)
}
