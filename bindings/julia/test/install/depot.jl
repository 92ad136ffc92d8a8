"A depot with one empty registry, which keeps Pkg from fetching the general one."
function empty_depot(folder)
    write(joinpath(mkpath(joinpath(folder, "registries", "Empty")), "Registry.toml"), """
        name = "Empty"
        uuid = "5f1d1c3e-7b0a-4c57-9d6e-2a8f4b9c0e11"

        [packages]
        """)
    return folder
end
