#include "sagent/settings/tools.h"

#include "sagent/base/text.h"
#include "values.h"

const Tool tools_table[] = {
    {"typescript", "js", "TypeScript", "npm", "typescript", .programs = "tsc"},
    {"tsx", "js", "tsx", "npm", "tsx", .programs = "tsx"},
    {"bun", "js", "Bun", "conda", "bun", .programs = "bun bunx"},
    {"pnpm", "js", "pnpm", "npm", "pnpm", .programs = "pnpm"},
    {"yarn", "js", "Yarn", "npm", "yarn", .programs = "yarn"},
    {"chromium", "browser", "Chromium", "apt", "chromium", .programs = "chromium",
     .variables =
         "PLAYWRIGHT_BROWSERS_PATH=/opt/playwright PLAYWRIGHT_MCP_EXECUTABLE_PATH=/usr/bin/chromium PUPPETEER_EXECUTABLE_PATH=/usr/bin/chromium CHROME_BIN=/usr/bin/chromium"},
    {"maven", "java", "Maven", "conda", "maven", .programs = "mvn", .needs_java = true},
    {"gradle", "java", "Gradle", "conda", "gradle", .programs = "gradle", .needs_java = true},
    {"kubectl", "infra", "kubectl", "conda", "kubernetes-client", .programs = "kubectl"},
    {"helm", "infra", "Helm", "conda", "kubernetes-helm", .programs = "helm"},
    {"terraform", "infra", "Terraform", "conda", "terraform", .programs = "terraform"},
    {"terragrunt", "infra", "Terragrunt", "conda", "terragrunt", .programs = "terragrunt"},
    {"aws", "cloud", "AWS CLI", "conda", "awscli", .programs = "aws"},
    {"az", "cloud", "Azure CLI", "apt", "azure-cli", .programs = "az"},
    {"gcloud", "cloud", "Google Cloud CLI", "conda", "google-cloud-sdk", .programs = "gcloud gsutil bq"},
    {0},
};

StrVec tools_words(void)
{
    StrVec words = {0};
    vec_push(&words, "all");
    for (const Tool *tool = tools_table; tool->name; tool++) {
        vec_push_once(&words, tool->group);
        vec_push(&words, tool->name);
    }
    return words;
}

bool tool_is_listed(const Tool *tool, const StrVec *words)
{
    return strings_have(words->items, "all") || strings_have(words->items, tool->group) ||
           strings_have(words->items, tool->name);
}

bool parse_tool(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    const StrVec words = tools_words();
    value->text = str_lower(text);
    if (strings_have(words.items, value->text))
        return true;
    const char *near = text_nearest(text, words.items);
    return fail(err, "\"%s\" is not a tool or a group\n%s", text_excerpt(text),
                near ? strf("did you mean %s?", near)
                     : strf("use any of: %s", strings_join(words.items, ", ")));
}
