# Unpacks gpulab's Python, which does all the rest. The zip archive is at `url`, or else it is the payload.
if (-not [IO.Directory]::Exists($prefix)) {
    $null = [IO.Directory]::CreateDirectory($prefix)
    if ($admin) {
        # A new folder in the root of a drive can be changed by every user.
        $rules = '(A;OICI;FA;;;BA)(A;OICI;FA;;;SY)'
        if ($Given.shared) { $rules += '(A;OICI;0x1200a9;;;BU)' } else { $rules += "(A;OICI;FA;;;$($identity.User.Value))" }
        $acl = Get-Acl -LiteralPath $prefix
        $acl.SetSecurityDescriptorSddlForm("D:P$rules", 'Access')
        Set-Acl -LiteralPath $prefix -AclObject $acl
    }
}
Assert-Guarded

$archive = New-Object IO.MemoryStream
if ($Given.url) {
    $client = New-Object Net.WebClient
    $client.Proxy = $null
    try { $client.OpenRead($Given.url).CopyTo($archive) } catch { Write-Reply @{ value = $_.Exception.Message }; exit }
} else {
    Write-Payload $archive
}
$archive.Position = 0
$digest = [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($archive)).Replace('-', '')
if ($digest -ne $Given.sha256) {
    throw (New-Failure "gpulab's Python arrived with the wrong checksum." 'Run again.' $Given.sha256)
}

# Beside the old one, which another run may be using. `current` is written last.
$name = "$($Given.id)-$([guid]::NewGuid().ToString('N').Substring(0, 6))"
Add-Type -AssemblyName System.IO.Compression, System.IO.Compression.FileSystem
[IO.Compression.ZipFileExtensions]::ExtractToDirectory((New-Object IO.Compression.ZipArchive $archive), "$tools\$name")
# This start also leaves the bytecode that makes later ones quick.
$modules = 'ast, ctypes, glob, importlib.util, json, shutil, signal, subprocess, tarfile, typing, urllib.request, zipfile'
$ran = Invoke-Program "$tools\$name\python.exe" "-I -S -c `"import $modules`"" 600
if ($ran.status) {
    Remove-Item -LiteralPath "$tools\$name" -Recurse -Force -ErrorAction SilentlyContinue
    $message = "gpulab's Python does not start (exit status $($ran.status)). $($ran.err)"
    throw (New-Failure $message "Let programs run from $prefix (antivirus, AppLocker), or choose another gpulab_prefix.")
}
[IO.File]::WriteAllText("$tools\current", $name)
Get-ChildItem -LiteralPath $tools -Directory | Where-Object { $_.Name -notin $name, $toolsId } |
    Remove-Item -Recurse -Force -ErrorAction SilentlyContinue
Write-Reply @{ value = $null }
