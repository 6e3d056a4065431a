package config

import "encoding/json"

// schema is the part of JSON Schema that the file needs.
type schema struct {
	Dialect              string            `json:"$schema,omitempty"`
	Title                string            `json:"title,omitempty"`
	Description          string            `json:"description,omitempty"`
	Type                 string            `json:"type,omitempty"`
	Enum                 []string          `json:"enum,omitempty"`
	Examples             []string          `json:"examples,omitempty"`
	Pattern              string            `json:"pattern,omitempty"`
	Minimum              *int              `json:"minimum,omitempty"`
	MinLength            int               `json:"minLength,omitempty"`
	MaxLength            int               `json:"maxLength,omitempty"`
	AnyOf                []schema          `json:"anyOf,omitempty"`
	Items                *schema           `json:"items,omitempty"`
	Required             []string          `json:"required,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`
	Properties           map[string]schema `json:"properties,omitempty"`
}

// Schema returns a JSON Schema for editors. It describes the manual's spellings; [Load] reads more.
func Schema() ([]byte, error) {
	s := object(policyKeys()).with("Heed's settings for a repository, or for all of an owner's.")
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", "heed.yml"
	text, err := json.MarshalIndent(s, "", "  ")
	return append(text, '\n'), err
}

func (s schema) with(description string) schema {
	s.Description = description
	return s
}

func object[T any](keys []key[T]) schema {
	s := schema{Type: "object", AdditionalProperties: new(false), Properties: map[string]schema{}}
	for _, k := range keys {
		s.Properties[k.name] = k.schema
	}
	return s
}

func oneOrMany(item schema) schema {
	return schema{AnyOf: []schema{{Type: "array", Items: &item}, item}}
}
