Sys.isunix() && @testset "Ctrl-C stops a call and leaves Julia usable" begin
    child = open(julia_child(joinpath(@__DIR__, "interrupt_child.jl")))
    # A child that ignores the signal is ended, which fails the tests below.
    watchdog = Timer(_ -> kill(child, Base.SIGKILL), 180)
    for _ in 1:4
        @test readline(child) == "running"
        sleep(0.3)
        kill(child, Base.SIGINT)
        @test readline(child) == "InterruptException"
        @test readline(child) == "1.0"
    end
    @test success(child)
    close(watchdog)
end
