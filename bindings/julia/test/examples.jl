# Runs the examples of the manual and the docstrings. A `julia` block must run; in a session with
# prompts, each answer must be the one printed.

function run_session(sandbox, session)
    for step in split(session, "julia> "; keepempty = false)
        input, output = split(step * "\n", '\n'; limit = 2)
        value = include_string(sandbox, input)
        context = IOContext(devnull, :limit => true, :module => sandbox)
        shown = endswith(input, ';') || value === nothing ? "" :
                Base.invokelatest(repr, "text/plain", value; context)
        @test shown == strip(output)
    end
end

function run_examples(text, sandbox)
    blocks = collect(eachmatch(r"^```(julia|julia-repl|jldoctest)\n(.*?)^```"ms, text))
    for (language, code) in blocks
        language == "julia" ? include_string(sandbox, code) : run_session(sandbox, code)
    end
    return length(blocks)
end

manual_path = repository_file("docs", "julia.md")
manual_path === nothing || @testset "the manual" begin
    text = read(manual_path, String)
    @test mktempdir(folder -> cd(() -> run_examples(text, Module()), folder)) > 0
end

@testset "docstrings" begin
    sandbox = Module()
    Core.eval(sandbox, :(using GeomExp))
    texts = [join(doc.text) for entry in values(Docs.meta(GeomExp)) for doc in values(entry.docs)]
    @test sum(text -> run_examples(text, sandbox), texts) > 0
end
