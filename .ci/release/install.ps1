#Requires -Version 5.1
<#
.SYNOPSIS
Installs or upgrades codegraph's binaries on Windows. It changes nothing outside their folder.
.PARAMETER To
The folder for the binaries.
.PARAMETER From
The URL or folder that holds the archive.
#>
[CmdletBinding()]
param(
    [string] $To = (Join-Path $HOME '.local/bin'),
    [string] $From = '@DOWNLOADS@'
)

# Piped into Invoke-Expression, the script shares the user's session. So its settings stay inside this block, and a
# fault is thrown, because `exit` would close the window.
& {
    param([string] $Folder, [string] $Source)

    Set-StrictMode -Version 3
    $ErrorActionPreference = 'Stop'
    # The progress bar slows a download down many times over in Windows PowerShell.
    $ProgressPreference = 'SilentlyContinue'

    # The release script fills these in. Each line of the first is a platform, its archive and the archive's SHA-256.
    [string[]] $archives = '@ARCHIVES@' -split '\r?\n'
    [string[]] $programs = '@PROGRAMS@' -split ' ' | ForEach-Object { "$_.exe" }

    function Copy-Archive([string] $Address, [string] $Destination) {
        try {
            if ($Address -match '^https?://') {
                Invoke-WebRequest -UseBasicParsing -Uri $Address -OutFile $Destination
            } else {
                Copy-Item -LiteralPath $Address -Destination $Destination
            }
        } catch {
            throw "Cannot get ${Address}: $($_.Exception.Message)"
        }
    }

    # Windows lets a running program be renamed, but neither replaced nor deleted. So each old file is moved aside,
    # and every move is undone if one fails, which leaves no mixture of two versions.
    function Move-Program([string[]] $Names, [string] $Stage, [string] $Destination) {
        $done = [Collections.Generic.Stack[string[]]]::new()
        try {
            foreach ($name in $Names) {
                $installed = Join-Path $Destination $name
                if ([IO.File]::Exists($installed)) {
                    $aside = Join-Path $Stage "$name.old"
                    [IO.File]::Move($installed, $aside)
                    $done.Push(@($installed, $aside))
                }
                $staged = Join-Path $Stage $name
                [IO.File]::Move($staged, $installed)
                $done.Push(@($staged, $installed))
            }
        } catch {
            $cause = $_.Exception.Message
            foreach ($move in $done) { [IO.File]::Move($move[1], $move[0]) }
            throw "Cannot replace ${installed}, so nothing was installed. $cause"
        }
    }

    # Windows on Arm runs these binaries too.
    $row = @($archives -like 'win32-x64 *')
    if (-not $row) { throw 'This release has no binaries for Windows; build from source.' }
    $null, $archive, $expected = $row[0] -split ' '
    if (-not $Source) { throw 'Name the URL or folder that holds the archive with -From.' }

    $Folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Folder)
    $main = Join-Path $Folder 'codegraph.exe'
    # Other tools have the same name. Ours is never without its hooks.
    if ([IO.File]::Exists($main) -and -not [IO.File]::Exists((Join-Path $Folder $programs[-1]))) {
        throw "$main was put there by something else; remove it, or name another folder with -To."
    }

    # Files are staged inside the folder, because a running program cannot be moved to another drive.
    $stage = Join-Path $Folder ".codegraph-$([Guid]::NewGuid().ToString('N'))"
    try {
        $null = [IO.Directory]::CreateDirectory($stage)
    } catch {
        throw "Cannot write to $Folder; name another folder with -To."
    }
    try {
        $zip = Join-Path $stage $archive
        Copy-Archive -Address "$($Source.TrimEnd('/', '\'))/$archive" -Destination $zip
        $actual = (Get-FileHash -LiteralPath $zip -Algorithm SHA256).Hash.ToLowerInvariant()
        if ($actual -ne $expected) {
            throw "The checksum of $archive is $actual, not $expected; nothing was installed."
        }
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        [IO.Compression.ZipFile]::ExtractToDirectory($zip, $stage)
        $version = & (Join-Path $stage 'codegraph.exe') --version
        if ($LASTEXITCODE -ne 0) { throw 'The binaries do not run on this machine; nothing was installed.' }

        # The main program comes last, so an interrupted install can be repeated.
        Move-Program -Names (@($programs -ne 'codegraph.exe') + 'codegraph.exe') -Stage $stage -Destination $Folder
    } finally {
        # An old program that still runs cannot be deleted. It stays in its stage until a later install.
        Get-ChildItem -LiteralPath $Folder -Directory -Force |
            Where-Object Name -Match '^\.codegraph-[0-9a-f]{32}$' |
            ForEach-Object {
                try { [IO.Directory]::Delete($_.FullName, $true) } catch { Write-Verbose "An old file stays: $_" }
            }
    }

    Write-Output "Installed $version in $Folder."
    if ($env:PATH -split [IO.Path]::PathSeparator -contains $Folder) {
        Write-Output 'Next: codegraph install'
    } else {
        Write-Output "That folder is not on your PATH. Next: & `"$main`" install"
    }
} -Folder $To -Source $(if ($From) { $From } else { $PSScriptRoot })
