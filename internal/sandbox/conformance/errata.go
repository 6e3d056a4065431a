//go:build conformance

package conformance

import "github.com/getkin/kin-openapi/openapi3"

// mendREST corrects the description where it contradicts itself or long use.
func mendREST(rest *openapi3.T) {
	schemas := rest.Components.Schemas

	// An installation's account must be both a user and an enterprise, which the
	// description's own examples are not.
	account := schemas["installation"].Value.Properties["account"].Value
	account.AnyOf, account.AllOf = account.AllOf, nil

	// A label's description can be null, except in a list of pull requests.
	labels := schemas["pull-request-simple"].Value.Properties["labels"].Value
	labels.Items.Value.Properties["description"].Value.Nullable = true

	// The operation's own text says that no path means the root folder.
	rest.Paths.Value("/repos/{owner}/{repo}/contents/{path}").Get.Parameters.GetByInAndName("path", "path").Required = false

	// ghinstallation asks for a token with the body `null`.
	rest.Paths.Value("/app/installations/{installation_id}/access_tokens").Post.RequestBody.Value.Content["application/json"].Schema.Value.Nullable = true
}

// mendHooks drops the lists of events to which an App may subscribe. They lack
// some that the description itself defines, such as sub_issues.
func mendHooks(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			mendHooks(child)
		}
	case map[string]any:
		if events, ok := node["events"].(map[string]any); ok && node["external_url"] != nil {
			items, _ := events["items"].(map[string]any)
			delete(items, "enum")
		}
		for _, child := range node {
			mendHooks(child)
		}
	}
}
