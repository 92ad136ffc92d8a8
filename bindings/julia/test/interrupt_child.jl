# Starts calls that would run for hours, for interrupt.jl to stop with real signals.

using GeomExp

Base.exit_on_sigint(false)  # as in the REPL

const X = [f(i) for f in (sin, i -> cos(3i)), i in 1:50_000]

function endless_kernel(x, y)
    println("running")
    while true
        sleep(0.01)
    end
end

"Tells the parent, once, that the library is at work."
function announcer()
    announced = false
    return _ -> announced || (announced = true; println("running"))
end

for call in (
    () -> kmeans_clust(X, 4; n_init = 10^6, n_threads = 1, progress = announcer()),
    () -> expectile_clust(X, 4; n_init = 10^6, n_threads = 2, progress = announcer()),
    () -> (println("running"); kmeans_clust(X, 4; n_init = 10^6)),
    () -> kernel_matrix(endless_kernel, X[:, 1:2]),
)
    try
        call()
    catch failure
        println(typeof(failure))
    end
    GC.gc(false)
    println(kmeans_clust([0 0 6 6; 0 1 0 1], 2).totalcost)
end
